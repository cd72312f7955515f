"""Each paper's whole study, on any dataset."""

from face3dx.arrays import as_choice
from face3dx.evaluation.inputs import Embeddings, Inputs
from face3dx.evaluation.studies.paper_2005 import study_2005
from face3dx.evaluation.studies.paper_2008 import study_2008
from face3dx.evaluation.studies.tables import Cell, Study, Table
from face3dx.files import PathLike
from face3dx.scans import Dataset

__all__ = ["Cell", "Study", "Table", "study"]

STUDIES = {"2005": study_2005, "2008": study_2008}


def study(
    dataset: Dataset | PathLike,
    paper: str | int,
    train: Dataset | PathLike | None = None,
    embeddings: Embeddings | None = None,
    n_jobs: int | None = -1,
) -> Study:
    """Make a paper's tables on your own scans. Each scan is registered once.

    Parameters
    ----------
    dataset : Dataset or path
        Labelled scans, or what `load_dataset` takes.
    paper : "2005" or "2008"
        Whose tables to make.
    train : Dataset or path, optional
        Other people to learn from.
    embeddings : mapping, optional
        Further experts by name, each an .npz file or a mapping of vectors keyed by scan path.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    Study
    """
    run = STUDIES[as_choice(str(paper), "paper", STUDIES)]
    inputs = Inputs(dataset, train, embeddings)
    result = run(inputs, n_jobs)
    for protocol in result.trials:
        on_training = protocol == "E1" and len(inputs.training)  # as the 2008 paper has it
        result.datasets.setdefault(protocol, inputs.training if on_training else inputs.test)
    return result

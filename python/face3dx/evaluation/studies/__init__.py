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
    """Our versions of the "2005" or the "2008" paper's tables. Each scan is registered once."""
    run = STUDIES[as_choice(str(paper), "paper", STUDIES)]
    inputs = Inputs(dataset, train, embeddings)
    result = run(inputs, n_jobs)
    for protocol in result.trials:
        on_training = protocol == "E1" and len(inputs.training)  # as the 2008 paper has it
        result.datasets.setdefault(protocol, inputs.training if on_training else inputs.test)
    return result

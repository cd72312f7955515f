"""The presets that have a name."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name

from face3dx.arrays import as_choice
from face3dx.presets.default import DEFAULT
from face3dx.presets.preset import Preset

_PLACES = {
    "default": "default:DEFAULT",
    "2008": "paper_2008:PAPER_2008",
    "2008-lda": "paper_2008:PAPER_2008_LDA",
    "2005": "paper_2005:PAPER_2005",
    "icp": "paper_2008:ICP_BASELINE",
}


class _Presets(Mapping[str, Preset]):
    """Each is imported when it is asked for, as the papers' need scikit-learn."""

    def __getitem__(self, name: str) -> Preset:
        return resolve_name(f"{__name__}.{_PLACES[name]}")

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)

    def __repr__(self) -> str:
        return repr(dict(self))


PRESETS: Mapping[str, Preset] = _Presets()

__all__ = ["DEFAULT", "PRESETS", "Preset", "as_preset"]


def as_preset(preset: str | Preset) -> Preset:
    """With the experts that can run here."""
    if not isinstance(preset, Preset):
        preset = PRESETS[as_choice(preset, "preset", _PLACES)]
    return preset.without(*(expert.name for expert in preset.first_stage if not expert.available))

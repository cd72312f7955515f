"""The presets that have a name."""

from face3dx.arrays import as_choice
from face3dx.presets.default import DEFAULT
from face3dx.presets.paper_2005 import PAPER_2005
from face3dx.presets.paper_2008 import ICP_BASELINE, PAPER_2008, PAPER_2008_LDA
from face3dx.presets.preset import Preset

PRESETS = {
    preset.name: preset
    for preset in (DEFAULT, PAPER_2008, PAPER_2008_LDA, PAPER_2005, ICP_BASELINE)
}

__all__ = ["DEFAULT", "PRESETS", "Preset", "as_preset"]


def as_preset(preset: str | Preset) -> Preset:
    """With the experts that can run here."""
    if not isinstance(preset, Preset):
        preset = PRESETS[as_choice(preset, "preset", PRESETS)]
    return preset.without(*(expert.name for expert in preset.first_stage if not expert.available))

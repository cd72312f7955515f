"""What a preset says about registration."""

from dataclasses import dataclass

from face3dx.errors import InputError


@dataclass(frozen=True)
class Registration:
    """The grid that faces are registered to. Lengths are in millimetres.

    Parameters
    ----------
    spacing : float
        Between the points of the average face.
    half_width, half_height : float
        Of the ellipse that they fill.
    centre_height : float
        Of its centre above the nose tip.
    rescale : bool
        Give every face the average size, as the 2008 paper does.
    normal_reach, curvature_reach : float
        The radii of the patches that give normals and curvatures.
    image_size : (int, int)
        Rows and columns of the depth and texture images.
    """

    spacing: float = 2.0
    half_width: float = 64.0
    half_height: float = 82.0
    centre_height: float = 4.0
    rescale: bool = False
    normal_reach: float = 8.0
    curvature_reach: float = 12.0
    image_size: tuple[int, int] = (83, 65)

    def __post_init__(self) -> None:
        object.__setattr__(self, "image_size", tuple(self.image_size))
        limits = {
            "spacing": (0.5, 8),
            "half_width": (20, 75),
            "half_height": (20, 90),
            "centre_height": (-20, 40),
            "normal_reach": (1.5 * self.spacing, 50),
            "curvature_reach": (1.5 * self.spacing, 50),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be {low:g} to {high:g} mm")
        if (
            len(self.image_size) != 2
            or not 8 <= min(self.image_size) <= max(self.image_size) <= 2048
        ):
            raise InputError("image_size must be rows and columns, from 8 to 2048")

"""The 2008 paper's presets, with the sizes and metrics of its tables."""

from sklearn.pipeline import make_pipeline as chain

from face3dx import representations as of
from face3dx.experts import Expert, IcpBaseline
from face3dx.features import ICA, LDA, NMF, PCA, Gabor, LowDCT, LowDFT, QRNormalizer
from face3dx.presets.preset import Preset
from face3dx.registration import Registration

# About 16,560 points, and images of 281×321 square pixels.
FRGC = Registration(
    spacing=0.928,
    half_width=63,
    half_height=72,
    rescale=True,
    normal_reach=5,
    curvature_reach=9,
    image_size=(321, 281),
)

PAPER_2008 = Preset(  # Table III
    "2008",
    [
        Expert("PC-XYZ", of.point_cloud, None, "sum_l2"),
        Expert("PC-ICA", of.point_cloud, chain(ICA(90), QRNormalizer()), "cosine"),
        Expert("PC-NMF", of.point_cloud, chain(NMF(90), QRNormalizer()), "cosine"),
        Expert("SN", of.normals, None, "sum_l2"),
        Expert("DI-PIXEL", of.depth_image, None, "l2"),
        Expert("DI-DCT", of.depth_image, chain(LowDCT(7), QRNormalizer()), "cosine"),
        Expert("DI-DFT", of.depth_image, chain(LowDFT(5), QRNormalizer()), "cosine"),
        Expert("DI-ICA", of.depth_image, chain(ICA(80), QRNormalizer()), "cosine"),
        Expert("DI-NMF", of.depth_image, chain(NMF(70), QRNormalizer()), "cosine"),
        Expert("CURV-SI", of.shape_index, None, "l1"),
        Expert("CURV-PD", of.principal_directions, None, "sum_cosine"),
        Expert("CURV-H", of.mean_curvature, None, "l1"),
        Expert("CURV-K", of.gaussian_curvature, None, "l1"),
        Expert("VOXEL-DFT", of.voxels, chain(LowDFT(3), QRNormalizer()), "cosine"),
        Expert("TEX-PIXEL", of.texture_image, None, "l2"),
        Expert("TEX-GABOR", of.texture_image, Gabor(), "l1"),
    ],
    FRGC,
    normalizer="min-max",
)

PAPER_2008_LDA = Preset(  # Table IV
    "2008-lda",
    [
        Expert("PC-XYZ", of.point_cloud, LDA(70), "cosine"),
        Expert("PC-ICA", of.point_cloud, chain(ICA(300), QRNormalizer()), "cosine"),
        Expert("PC-NMF", of.point_cloud, chain(NMF(200), QRNormalizer()), "cosine"),
        Expert("SN", of.normals, LDA(50), "cosine"),
        Expert("DI-PIXEL", of.depth_image, PCA(600), "cosine"),
        Expert("DI-DCT", of.depth_image, chain(LowDCT(13), QRNormalizer()), "cosine"),
        Expert("DI-DFT", of.depth_image, chain(LowDFT(8), QRNormalizer()), "cosine"),
        Expert("DI-ICA", of.depth_image, chain(ICA(450), QRNormalizer()), "cosine"),
        Expert("DI-NMF", of.depth_image, chain(NMF(300), QRNormalizer()), "cosine"),
        Expert("CURV-SI", of.shape_index, LDA(80), "cosine"),
        Expert("CURV-PD", of.principal_directions, LDA(85), "cosine"),
        Expert("CURV-H", of.mean_curvature, LDA(80), "cosine"),
        Expert("CURV-K", of.gaussian_curvature, LDA(80), "cosine"),
        Expert("VOXEL-DFT", of.voxels, chain(LowDFT(4), QRNormalizer()), "cosine"),
        Expert("TEX-PIXEL", of.texture_image, LDA(80), "cosine"),
        Expert("TEX-GABOR", of.texture_image, chain(Gabor(), LDA(120)), "cosine"),
    ],
    FRGC,
    normalizer="min-max",
)

ICP_BASELINE = Preset("icp", [IcpBaseline()], FRGC, normalizer="min-max")

"""How each preset is meant to be seen. A recipe itself is only a field of values."""

from typing import NamedTuple


class Look(NamedTuple):
    colors: str  # sRGB, evenly spaced over the values -1 to 1
    strength: float
    gloss: float = 0.0
    sea: bool = False  # flat below 0


LOOKS = {
    "mountains": Look("3d5230 55623a 6b6350 7d756c 97938f f4f6fa ffffff", 0.3),
    "eroded_hills": Look("35502c 4d6a33 6f7d40 8f8a58 b0a07e", 0.19),
    "canyon": Look("3f5a55 8a5a3c a8603a c48a5a 9c5232 d0a070 a85c38 c99a6a d8b88a", 0.15),
    "mesa": Look("d2a878 c48c5c a85c38 b87448 964c30 c08458", 0.14),
    "dunes": Look("c8945c dcae74 ecc890", 0.06),
    "islands": Look("0c2c52 0c2c52 10406c 1c6c94 58c0c0 5c8c40 3c6c34 74705c a8a49c", 0.22, sea=True),
    "volcano": Look("44582f 55573a 544a42 4a4040 6c5048", 0.26),
    "planet": Look("081838 081838 0c2450 143c74 2c7098 4c7838 8c8450 7c6c5c ffffff", 0.035, sea=True),
    "moon": Look("505258 84848a c4c2be", 0.04),
    "gas_giant": Look("50281c 905c38 b89870 d0c8b8 687c90", 0.001),
    "rock": Look("4c4844 847c70 b0a898", 0.25),
    "asteroid": Look("443e3a 706860 988e84", 0.3),
    "marble": Look("383c48 9c9ea4 d8d8d8 f4f2ee", 0.01),
    "wood": Look("5c3418 9c6834 c89858 dcb478", 0.01),
    "bark": Look("1c140c 4c3828 8c7860", 0.035),
    "cracked_mud": Look("201408 684c30 a08058 bca078", 0.02),
    "cobbles": Look("28261c 585448 84807c a8a098", 0.04, gloss=0.08),
    "leather": Look("30180c 60341c 80492a", 0.006, gloss=0.15),
    "hammered_metal": Look("485058 606870", 0.03, gloss=0.9),
    "clouds": Look("3c74c0 8cb0dc e0e8f4 ffffff", 0.01),
    "cloud_volume": Look("283040 586888 c0cce0 ffffff", 0.01),
    "caustics": Look("085878 28a0b8 a0e8e8 ffffff", 0.01),
    "fire": Look("000000 701000 e05008 ffb030 fff4c8", 0.01),
    "dissolve": Look("101018 101018 101018 101018 ff7820 e0e0e0 e0e0e0 e0e0e0 e0e0e0", 0.01),
    "waves": Look("0c3450 10486c 186480 3090a0 d8f0f0", 0.05, gloss=0.8),
}

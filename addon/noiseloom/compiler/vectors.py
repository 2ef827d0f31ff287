"""Vector algebra in the traced language."""

from .ir import Operand, Vector
from .language import dot, maximum, sqrt


def cross(a: Vector, b: Vector) -> Vector:
    return tuple(a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3] for k in range(3))


def scaled(vector: Vector, factor: Operand) -> Vector:
    return tuple(x * factor for x in vector)


def unit(vector: Vector) -> Vector:
    return scaled(vector, 1.0 / sqrt(maximum(dot(vector, vector), 1e-30)))

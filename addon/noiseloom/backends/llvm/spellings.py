"""How LLVM spells each type and operation."""

from ...compiler.ops import Type

ELEMENTS = {Type.FLOAT: "float", Type.INT: "i32", Type.BOOL: "i1"}
LETTERS = {"f": "float", "d": "double", "i": "i32", "m": "i1"}

# Keyed by operation, or by operation and the type or kind of its last operand. Each line is one instruction.
# {a} {b} {c} are the operands and {t} the last one's type; {f} {d} {i} {m} are float, double, integer
# and mask types of the same length; {0} {1} are the earlier lines.
SPELLINGS = {
    "add FLOAT": "fadd {t} {a}, {b}",
    "sub FLOAT": "fsub {t} {a}, {b}",
    "mul FLOAT": "fmul {t} {a}, {b}",
    "neg FLOAT": "fneg {t} {a}",
    "less FLOAT": "fcmp olt {t} {a}, {b}",
    "less_equal FLOAT": "fcmp ole {t} {a}, {b}",
    "equal FLOAT": "fcmp oeq {t} {a}, {b}",
    "add": "add {t} {a}, {b}",
    "sub": "sub {t} {a}, {b}",
    "mul": "mul {t} {a}, {b}",
    "neg": "sub {t} zeroinitializer, {a}",
    "less": "icmp slt {t} {a}, {b}",
    "less_equal": "icmp sle {t} {a}, {b}",
    "equal": "icmp eq {t} {a}, {b}",
    "div": "fdiv {t} {a}, {b}",
    "min": "fcmp olt {t} {a}, {b}; select {m} {0}, {t} {a}, {t} {b}",
    "max": "fcmp ogt {t} {a}, {b}; select {m} {0}, {t} {a}, {t} {b}",
    "abs": "call {t} @llvm.fabs.{suffix}({t} {a})",
    "floor": "call {t} @llvm.floor.{suffix}({t} {a})",
    "sqrt": "call {t} @llvm.sqrt.{suffix}({t} {a})",
    "mul_add": "call {t} @llvm.fmuladd.{suffix}({t} {a}, {t} {b}, {t} {c})",
    "mul_sub": "fneg {t} {c}; call {t} @llvm.fmuladd.{suffix}({t} {a}, {t} {b}, {t} {0})",
    "sub_mul": "fneg {t} {a}; call {t} @llvm.fmuladd.{suffix}({t} {0}, {t} {b}, {t} {c})",
    "select": "select {m} {a}, {t} {b}, {t} {c}",
    "and": "and {t} {a}, {b}",
    "or": "or {t} {a}, {b}",
    "xor": "xor {t} {a}, {b}",
    "not": "icmp eq {t} {a}, zeroinitializer",
    "shift_left": "shl {t} {a}, {b}",
    "shift_right": "ashr {t} {a}, {b}",
    # No processor divides integer vectors, but doubles hold them. The half keeps the quotient off the whole numbers.
    "mod": "sitofp {i} {a} to {d}; sitofp {i} {b} to {d}; fdiv {d} {one}, {1}; fadd {d} {0}, {half}; "
    "fmul {d} {3}, {2}; call {d} @llvm.floor.{wide}({d} {4}); fptosi {d} {5} to {i}; mul {i} {6}, {b}; "
    "sub {i} {a}, {7}",
    # LLVM turns a division by a constant into a product.
    "mod constant": "srem {i} {a}, {b}; icmp slt {i} {0}, zeroinitializer; add {i} {0}, {b}; "
    "select {m} {1}, {i} {2}, {i} {0}",
    "to_int": "fptosi {f} {a} to {i}; freeze {i} {0}",  # out of range gives some integer, never poison
    "to_float": "sitofp {i} {a} to {f}",
    "flip": "bitcast {f} {a} to {i}; xor {i} {0}, {b}; bitcast {i} {1} to {f}",
    "to_bits": "bitcast {f} {a} to {i}",
    "from_bits": "bitcast {i} {a} to {f}",
}

# AVX-512 has one instruction for an operation and the one that gives its first operand, if both are vectors and the
# result is an integer. LLVM would not find these where the inner one has other readers, as in every lattice.
# (outer, inner) -> the intrinsic, and what it takes after the operands of the inner and the others of the outer
PAIRS = {
    ("xor", "xor"): ("llvm.x86.avx512.pternlog.d.512", [("i32", "150")]),  # the truth table of a ^ b ^ c
    # All lanes, rounded down.
    ("to_int", "floor"): ("llvm.x86.avx512.mask.cvtps2dq.512", [("<16 x i32>", "poison"), ("i16", "-1"), ("i32", "9")]),
}

from noiseloom.compiler.language import define, function, loop, sin
from noiseloom.compiler.pruning import prune


def inner(function):
    (body,) = [value.detail for value in function.schedule if value.op in ("call", "loop")]
    return body


@function
def _leaf(x, unread):
    return sin(x), 1.0


@function
def _middle(x, passed_on):
    wave, one = _leaf(x, passed_on)
    return wave + one


def test_parameters_that_are_only_passed_on_are_dropped_below_the_entry():
    entry = prune(define("entry", _middle, x=0.0, y=0.0)[0])
    assert entry.parameter_names == ("x", "y")
    assert inner(entry).parameter_names == ("x",)
    assert len(inner(inner(entry)).results) == 1


def test_a_loop_carries_only_what_leads_to_a_result():
    def body(x):
        return loop(4, lambda _, s: (s[0] + s[1], s[1] * s[2], sin(s[2]), s[3] + s[0]), (x,) * 4)[0]

    assert inner(prune(define("entry", body, x=0.0)[0])).result_names == ("state_x", "state_y", "state_z")

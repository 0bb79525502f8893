"""Fuzz what the judge reads from a child."""

import contextlib
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.adamw.runs import Trace
from grader.grading.examination import Examination, gather_feedback
from grader.grading.judge import run_check
from grader.grading.learner import Learner
from grader.isolation import wire
from grader.isolation.messages import Fault, Loaded, Location, Reply
from grader.text import printable

ARRAYS = arrays(np.float64, array_shapes(min_dims=0, max_dims=3, max_side=4))


def framed(message):
    stream = io.BytesIO()
    wire.send(stream, message)
    return stream.getvalue()


def read(data):
    with contextlib.suppress(wire.Malformed, EOFError):
        reply = wire.receive(io.BytesIO(data), Reply, 2**21)
        assert isinstance(reply, Reply)
        assert isinstance(wire.validated(reply.value, Trace).parameters, np.ndarray)


@given(ARRAYS)
def test_arrays_survive_the_wire(array):
    assert np.array_equal(wire.receive(io.BytesIO(framed(Reply(array))), Reply).value, array, equal_nan=True)


@given(st.binary(max_size=200))
def test_random_bytes_are_refused_cleanly(body):
    read(len(body).to_bytes(4, "little") + body)


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 255)), max_size=4), st.integers(0, 500))
def test_damaged_replies_are_refused_cleanly(damage, length):
    value = {"parameters": np.ones((2, 2)), "moments": [np.ones(1)], "dtypes": ["float64"]}
    data = bytearray(framed(Reply(value, Fault("crash", "x", Location("f", 1)))))
    for place, byte in damage:
        data[place % len(data)] = byte
    read(data)
    read(data[:length])


@pytest.mark.parametrize(
    "value", [b"\x91" * 10**6, b"\xdd\xff\xff\xff\xff", b"\xc7\x09\x01\x02" + b"\xff" * 8]
)
def test_deep_and_oversized_claims_are_refused(value):
    body = b"\x81\xa5value" + value
    with pytest.raises(wire.Malformed):
        wire.receive(io.BytesIO(len(body).to_bytes(4, "little") + body), Reply)


class Forger:
    """Answers every request with something of the right type and an arbitrary shape."""

    def __init__(self, draw):
        self.draw = draw

    def ask(self, action, returns, /, **arguments):
        array, flags = self.draw(ARRAYS), [self.draw(st.booleans())] * 4
        call = {"is_tuple": True, "grad_enabled": True, "results": array, "inputs": arguments.get("inputs")}
        record = call | {"results_tracked": flags[:3], "inputs_tracked": flags, "parameters": array}
        record |= {"taken": True, "grad_modes": flags[: self.draw(st.integers(0, 1))], "returned": True}
        for value in (array, record, [], True, "1e999", {"lr": "x"}):
            with contextlib.suppress(wire.Malformed):
                return wire.validated(value, returns)
        raise AssertionError(f"nothing to forge for {returns}")

    def stream(self, action, returns, count, /, **arguments):
        return [self.draw(st.tuples(st.floats(), st.floats()))] * count


@settings(max_examples=15)
@given(st.data(), st.sampled_from(["function", "optimizer"]))
def test_a_forged_answer_cannot_break_a_check(session, data, form):
    learner = Learner(Forger(data.draw), Loaded(form, "forged"), 1, "pytorch")
    outcomes = [run_check(learner, check, thorough=True) for check in session.rubric.checks(form)]
    assert not all(outcome.passed for outcome in outcomes)
    with np.errstate(all="ignore"):
        gather_feedback(Examination(), session.rubric, learner)


@given(st.text(st.characters(exclude_categories=())))
def test_printable_text_has_no_controls_and_encodes(text):
    shown = printable(text, 100)
    assert not set(shown.encode().decode()) & set("\x00\x07\x1b\r\x9b\u202e")

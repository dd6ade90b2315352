"""What a caller gets when its worker stops after a checkpoint."""

import verify
from verify.engine.verdict import Verdict
from verify.notation import read_claim
from verify.runtime import workers


def test_a_checkpoint_becomes_an_undecided_verdict(monkeypatch):
    saved = Verdict(read_claim("x > 0", ["x > 1"]))

    def stop(*_args, **_options):
        raise workers.WorkerStopped(saved)

    monkeypatch.setattr(workers, "call", stop)
    verdict = verify.check("x > 0", ["x > 1"])
    assert verdict.status == "undecided"
    assert "out of time" in verdict.reason

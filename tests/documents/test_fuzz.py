"""Damaged documents give steps, problems or an InputError, and nothing else. VERIFY_FUZZ_SECONDS sets a longer run."""

import itertools
import os
import random
import re
import time
from contextlib import suppress
from pathlib import Path

from verify import InputError
from verify.documents.blemishes import blemish_in
from verify.documents.checks import Settings
from verify.documents.steps import steps_of
from verify.documents.trials import Attempt, Bench
from verify.notation.habits import Doubt

CASES = Path(__file__).parents[1] / "cases" / "documents"
QUICK_ROUNDS = 60
WORDS = r"""{ } ( ) [ ] $ $$ \[ \] \\ & _ ^ ' | \| / ! , ; : = < := # #1 % ` > " \ \left \right. \frac \sqrt \sum \int
dx \lim \log \dots \cdots \over \underbrace \overset \text \mathbb \bar \hat \begin{align} \end{align} \begin{cases}
\def\a{\a} \let \newcommand \input{x} \item \section \to \sim \in \cap \infty \partial E[ H( P( p( f( _i ^T ^n 0 1.5
let if ² ½ ≤ ⟦0⟧ <!--"""
PIECES = [*WORDS.split(), "\n", "\n\n", " ", "\x02", "% verify: given ", "\n```\n"]


def mutated(text, rng):
    tokens = re.findall(r"\\[A-Za-z]+|\w+|.", text, re.DOTALL)
    for _ in range(rng.choice([1, 3, 10, 30])):
        at, length = rng.randrange(len(tokens) + 1), rng.choice([0, 1, 1, 5])
        source = rng.randrange(len(tokens) + 1)
        new = rng.choice(
            [[], [rng.choice(PIECES)], tokens[source : source + 8], [rng.choice(PIECES)] * rng.choice([2, 60])]
        )
        tokens[at : at + length] = new
    return "".join(tokens)


def test_mutated_documents(tmp_path):
    seconds = float(os.environ.get("VERIFY_FUZZ_SECONDS", 0))
    originals = {path.name: path.read_text("utf-8") for path in sorted(CASES.rglob("*.*")) if path.suffix != ".toml"}
    deadline, read = time.monotonic() + seconds, set()
    for seed in itertools.count():
        if seed >= QUICK_ROUNDS and time.monotonic() > deadline:
            break
        rng = random.Random(seed)
        name = rng.choice(sorted(originals))
        path = tmp_path / name
        path.write_text(mutated(originals[name], rng), encoding="utf-8")
        try:
            with suppress(InputError):
                for question in {step.question.statement: step.question for step in steps_of(path)[0]}.values():
                    if question.sides and question.statement not in read:
                        read.add(question.statement)
                        facts = question.knowledge.in_force + question.knowledge.spare
                        attempt = Attempt(question.left, facts, "e", otherwise=frozenset([rng.choice(list(Doubt))]))
                        blemish_in(question)
                        with suppress(InputError):
                            Bench(question, Settings()).read(attempt)
        except Exception as error:
            error.add_note(f"seed {seed}, a mutation of {name}")
            raise
    print(f"{seed} documents, {len(read)} different steps")
    assert len(read) > 100

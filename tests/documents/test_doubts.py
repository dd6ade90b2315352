from verify.documents.linting import lint

NOTES = r"""
\begin{lemma} Let $X \to Y \to Z$ be a Markov chain. Then \[ I(X;Z) \le H(Y). \] \end{lemma}
\begin{lemma} Let $P$ and $Q$ be distributions on a finite set $\mathcal{X}$ with full support. Then
\[ D(P \| Q) \ge 3 TV(P, Q)^2. \] \end{lemma}
"""


def test_words_that_were_read_or_belong_to_another_lemma_cast_no_doubt(tmp_path):
    (tmp_path / "notes.tex").write_text(NOTES)
    assert lint(tmp_path / "notes.tex", timeout=5).to_json()["steps"][1]["status"] == "refuted"

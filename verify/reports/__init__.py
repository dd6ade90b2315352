"""Documents for people: the LaTeX and HTML reports, and what every page of ours shares."""

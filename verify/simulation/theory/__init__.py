"""What the theory predicts, as plain functions of the parameters. Logarithms are natural."""

"""The rules of calculus. Each takes a goal t = v, where t is an analytic operator, to a goal t′ = v with t′ simpler."""

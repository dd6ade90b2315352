"""Givens on single random variables: their joint alphabet, their named laws, and their independence."""

from verify.language.claims import Independence, Prose
from verify.language.errors import InputError
from verify.language.sorts import (
    REAL,
    Law,
    RandomVariable,
    Table,
)
from verify.language.terms import Symbol, Term
from verify.notation import inner_laws, letters
from verify.notation.parser import Parser
from verify.notation.samples import Samples
from verify.notation.variables import infer_variable
from verify.operators import collections, logic, randomness


class NamedLaws(Samples):
    def _declare_variables(self) -> None:
        for names, parser in self.laws:  # X ~ P makes X a random variable on the alphabet of P
            sort = self.scope.sorts.get(parser.token.text)
            if isinstance(sort, Table) and len(sort.alphabets) == 1:
                self.variables |= dict.fromkeys(names, sort.alphabets[0])
        family = tuple(self.variables.items())
        for name, values in family:
            if self.scope.knows(name):
                raise InputError(f"{name} is declared twice, once as a random variable. Keep one.")
            self.scope.sorts[name] = RandomVariable(values, family)

    def _draw(self, names: list[str], p: Parser) -> None:
        law = p.whole(p.expression)
        for name in names:
            if isinstance(law.sort, Law):
                if name in self.scope.draws:
                    p.fail(f"{name} is given two laws. Keep one.", p.tokens[0])
                if self.scope.sorts.get(name, law.sort.value) not in (REAL, law.sort.value):
                    p.fail(
                        f"{name} is declared as {self.scope.sorts[name]}, which this law does not fit. Keep one.",
                        p.tokens[0],
                    )
                self.scope.draws[name] = randomness.draw(logic.label(Symbol(name)), law)
                self.setting.append(Prose("{0} has the law {1}", Symbol(name), law))
            else:
                with p.placing(p.tokens[0]):
                    variable = collections.tuple_(Symbol(name, self.scope.sorts.get(name, REAL)))
                    fact = logic.eq(randomness.law_of(variable), law)
                self.pending.append(lambda fact=fact: [fact])  # type: ignore[misc]

    def _link_laws(self) -> None:
        """In Y ~ N(X, 1) the law of Y is conditional on X, whichever is declared first."""
        self.scope.draws = inner_laws.linked(self.scope.draws)
        for names, p in self.laws:
            for draw in (self.scope.draws[name] for name in names if name in self.scope.draws):
                law = draw.args[1]
                random = [x for x in law.free if x.name in self.variables]
                random += [x for x in self.scope.undeclared(law) if letters.letter_of(x.name) in letters.RANDOM]
                if random or any(part.op != "draw" for part in randomness.random_parts(law)):
                    advice = r"Give it one, or write the variable out, as in Y := X + Z with Z \sim N(0, 1)."
                    p.fail(f"a random parameter of a law needs a named law of its own. {advice}", p.tokens[0])
                if inner_laws.is_conditional(draw):
                    self.setting.append(inner_laws.meaning_of(draw))
        self.independent += inner_laws.independent_by_nature(self.scope.draws)

    def _declare_conditional_law(self, p: Parser, sign: int) -> bool:
        r"""Y \mid X \sim N(X, 1), where all that the law depends on stands after the bar."""
        bar = next((i for i, token in p.level() if i < sign and token.text in ("|", r"\mid")), 0)
        if not bar or p.tokens[sign].text != r"\sim":
            return False
        subject, after, law = p.part(0, bar), p.part(bar + 1, sign), p.part(sign + 1, len(p.tokens) - 1)
        name, given = subject.whole(subject.name), after.whole(after.names)
        self.laws.append(([name], law))

        def check() -> list[Term]:
            draws = self.scope.draws
            if not draws.keys() >= {name, *given}:
                p.fail("a conditional law is read between variables with named laws.", p.tokens[bar])
            if {*randomness.random_parts(draws[name].args[1])} != {draws[other] for other in given}:
                p.fail("list after the bar just the variables that this law depends on.", p.tokens[bar])
            return []

        self.pending.append(check)
        return True

    def _independence(self, p: Parser, names: list[str]) -> list[Term]:
        """Mutual independence: each variable is independent of all before it. Draws are so by their nature."""
        if self.scope.hints.any_law:
            return self.mutually_independent([[name] for name in names])
        drawn = [name for name in names if name in self.scope.draws]
        if len(names) > 1 and any(inner_laws.is_conditional(self.scope.draws[name]) for name in drawn):
            p.fail("a variable whose law has a random parameter cannot be declared independent.", p.tokens[0])
        if drawn:
            self.independent.append(set(names))
            self.setting.append(Independence("{0} are independent", collections.series(*map(Symbol, names))))
        variables = [Symbol(name, self.scope.sorts.get(name, REAL)) for name in names if name not in drawn]
        for variable in variables:
            infer_variable(p, variable)
            with p.placing(p.tokens[0]):
                randomness.variable_sort(variable)
        group = collections.tuple_
        return [
            randomness.independent(group(*variables[:i]), group(variables[i]), group())
            for i in range(1, len(variables))
        ]

    def _mentions_a_draw(self, p: Parser) -> bool:
        """Whether a variable with a named law stands on either side of the ⊥ that the parser is at."""
        after = p.part(p.index, len(p.tokens) - 1)
        while after.take(r"\perp"):
            pass
        sides = (p.part(0, p.index), after)
        return any(side.at_name and side.name() in self.scope.draws for side in sides)

"""The parser's spine: precedence, from connectives down to powers. What starts a factor is looked up in PREFIXES.

It builds typed terms as it goes, because the reading depends on the declarations: f(x) is a call and p(1-p) a product.
"""

import re
from collections.abc import Callable

from verify.language.sorts import PROPOSITION, SET, TUPLE, Function, Matrix, Table
from verify.language.terms import Number, Symbol, Term, apply
from verify.notation import build, extents, products, progressions
from verify.notation.ends import evaluated
from verify.notation.habits import Doubt
from verify.notation.postfixes import choices, postfix
from verify.notation.relations import RELATIONS, agreement, check_no_minimum, relation
from verify.notation.scoped import ScopedCursor
from verify.notation.spellings import FUNCTIONS
from verify.notation.tokens import Kind, Style, Token
from verify.notation.variables import dependence
from verify.notation.vectors import check_dot, entrywise_product, infer_like_vectors, infer_operand, orthogonality
from verify.operators import arithmetic, logic, tables
from verify.operators.any_law import at_every_outcome

Reader = Callable[["Parser"], Term]

# How to read a factor that starts with a given sign, or with a name. The other modules of this package fill it in.
PREFIXES: dict[str | Kind, Reader] = {}
UNREAD = "unread"  # the key of the reader of a factor that is passed over
PREDICATES: dict[str, Callable[["Parser", Term], Term]] = {}  # how to read what a sign says of the term before it
RELATION_SIGNS: tuple[str, ...] = (*RELATIONS, r"\lesssim", r"\gtrsim", r"\asymp", r"\in", r"\notin", r"\ll")
RELATION_SIGNS += (r"\subseteq", r"\deq", r"\equiv", r"\sim", r"\perp", r"\to")
BIG_OPERATORS: tuple[str, ...] = (
    r"\sum",
    r"\prod",
    r"\int",
    r"\lim",
    r"\sup",
    r"\inf",
    r"\max",
    r"\min",
    r"\partial",
    r"\nabla",
)
BIG_OPERATORS += (r"\bigcup", r"\bigcap", r"\bigvee")
_NO_FACTORS = (r"\forall", r"\mid", r"\perp")
_TIMES = ("*", r"\cdot", r"\times", "@")
_SIGNS = ("+", "-", r"\pm", r"\mp")


def prefix(*starts: str | Kind) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        PREFIXES.update(dict.fromkeys(starts, reader))
        return reader

    return register


def _is_function_of_letters(term: Term) -> bool:
    """True of the f - 1 in the product P(f - 1), and not of the A - B in the probability P(A - B)."""
    return isinstance(term.sort, Table) and not all(getattr(x.sort, "kind", None) == "event" for x in term.free)


class Parser(ScopedCursor):
    # Statements

    def statement(self) -> Term:
        """A ⇒ B ⇒ C claims each link, as a < b < c does."""
        left, links = self._alternatives(), []
        while self.at(r"\implies", r"\iff"):
            sign = self.advance()
            with self.placing(sign):
                right = self._alternatives()
                links.append(apply(sign.text[1:], left, right))
            left = right
        return logic.all_of(*links) if links else left

    def _alternatives(self) -> Term:
        return self._joined(r"\lor", logic.or_, lambda: self._joined(r"\land", logic.and_, self.chain))

    def _joined(self, sign: str, connective: Callable[..., Term], read: Callable[[], Term]) -> Term:
        parts, start = [read()], self.token
        while self.take(sign) or self.take_sequence(",", sign):
            check_no_minimum(self)
            parts.append(read())
        if len(parts) == 1:
            return parts[0]
        with self.placing(start):
            return connective(*parts)

    def listed(self) -> list[Term]:
        """Things between commas. In `x, y > 0` and `0 < p, q < 1` the relation is said of each name."""
        items: list[Term] = []
        while not items or self.take(","):
            start, subjects = self.index, self._shared_subjects()
            for subject in subjects:
                self.index = start
                items.append(self.spliced(subjects[0].start, subjects[-1].stop, self.tokens[subject], Parser.statement))
            items += [] if subjects else [self.statement()]
        return items

    def _shared_subjects(self) -> list[slice]:
        start = self.index
        lower_bound = next((i for i, t in self.level() if t.text in (",", *RELATIONS)), None)
        if lower_bound is None:
            return []
        if self.tokens[lower_bound].text != ",":
            if self.at_name or self.tokens[lower_bound].text not in ("<", r"\le"):
                return []
            self.index = lower_bound + 1
        signs, subjects = RELATION_SIGNS if self.index == start else ("<", r"\le"), []
        while self.at_name:
            begin = self.index
            self.name()
            subjects.append(slice(begin, self.index))
            if not self.take(","):
                break
        shared = (
            len(subjects) > 1 and self.index == subjects[-1].stop and self.at(*signs) and not self.at(r"\perp", r"\to")
        )
        self.index = start
        return subjects if shared else []

    def chain(self) -> Term:
        if self.take(r"\neg"):
            with self.scope.deeper():
                return logic.not_(self.chain())
        if (orthogonal := orthogonality(self)) is not None:
            return orthogonal
        # A Markov chain has two arrows or more.
        is_a_limit = self.scope.has_a_limit and sum(token.text == r"\to" for _, token in self.level()) == 1
        if self.scope.hints.any_law and not is_a_limit and self._at_dependence():
            return PREFIXES[r"\perp"](self)
        left = self.set_expression()
        if self.at(r"\perp") or (self.at(r"\to") and not is_a_limit):
            return dependence(self, left)
        if self.at(r"\isfinite", r"\isdefined"):
            predicate = arithmetic.is_finite if self.advance().text == r"\isfinite" else arithmetic.is_defined
            return predicate(build.operand(left))
        if self.at(*PREDICATES):
            return PREDICATES[self.token.text](self, left)
        links = []
        while self.at(*RELATION_SIGNS[:-2]):
            sign = self.advance()
            if sign.text == r"\equiv":
                return agreement(self, left)
            if sign.style is Style.INDEPENDENT:
                self.fail("independent draws can only be declared, as a given. State the independence by itself.", sign)
            with self.placing(sign):
                right = self.set_expression()
                links.append(relation(self, sign.text, left, right))
            left = right
        whole = logic.all_of(*links) if links else left
        return at_every_outcome(whole) if self.take(r"\surely") else whole

    def _at_dependence(self) -> bool:
        ends = (*RELATION_SIGNS, r"\land", r"\lor", r"\implies", r"\iff", ":", r"\forall", r"\exists")
        i = next((i for i, token in self.level() if token.text in ends), None)
        if i is None or self.tokens[i].text not in (r"\perp", r"\to"):
            return False
        return self.tokens[i + 1].kind is not Kind.NUMBER and self.tokens[i + 1].text not in (r"\infty", "-", "+")

    # Expressions

    def set_expression(self) -> Term:
        left, signs = self.expression(), set()
        while self.at(r"\cup", r"\cap", r"\setminus") or self._at_plain_union(left):
            sign = self.advance()
            signs.add(sign.text)
            if {r"\cup", r"\cap"} <= signs:
                self.fail("it is not clear whether the union or the intersection comes first. Add brackets.", sign)
            with self.placing(sign):
                right = self.expression()
                if left.sort == right.sort == PROPOSITION:
                    right = logic.not_(right) if sign.text == r"\setminus" else right
                    left = (logic.or_ if sign.text == r"\cup" else logic.and_)(left, right)
                elif not isinstance(left.sort, Table):
                    op = {r"\cap": "intersection", r"\setminus": "difference"}.get(sign.text, "union")
                    left = apply(op, build.as_set(left), build.as_set(right))
                elif sign.text == r"\cup":
                    left = tables.either(left, right)
                else:
                    left = tables.both(left, right if sign.text == r"\cap" else tables.complement(right))
        return left

    def expression(self, last: int | None = None) -> Term:
        """A sum. With `last`, only the terms that start at or before that token."""
        if self.scope.habits is None or last is not None:
            return self._sum(last)
        if self.at(*_SIGNS) and self.unread_here():
            return PREFIXES[UNREAD](self)
        return self._marking(lambda: self._sum(None), extents.of_sum)

    def _sum(self, last: int | None) -> Term:
        start, terms = self.token, [self.signed(self._summand)]
        while self.at(*_SIGNS) and (last is None or self.index < last):
            start = self.token
            if self.peek().text == r"\dots" and extents.ends_a_product(self.peek(2)):
                self.index += 2
                end = self.signed(self._summand) if self.at("+", "-") else None
                terms = progressions.filled(self, "sum", build.matched(terms), end)
            else:
                terms.append(self.signed(self._summand))
        with self.placing(start):
            infer_like_vectors(self, terms)
            return build.sum_of(terms)

    def _summand(self) -> Term:
        is_part = self.index > 1 and self.peek(-1).text in _SIGNS and not extents.ends_a_product(self.peek(-2))
        term = self.product()
        if self.at(r"\at") and term.op not in ("derivative", "gradient", "hessian"):
            cause = r"it is not clear how much is evaluated here. Enclose it, as in \left. x^2 \right|_{x = 1}."
            if self.peek(-1).text not in (")", "]") and (not self.scope.habits or is_part):
                self.guess(Doubt.MEANING, cause)
        return evaluated(self, term) if self.take(r"\at") else term

    def signed(self, read: Callable[[], Term]) -> Term:
        if not self.at(*_SIGNS):
            return read()
        sign = self.advance()
        if sign.text in (r"\pm", r"\mp"):
            if self.upper_sign is None:
                self.fail(r"both signs cannot be read here. Write each case, or a set such as \{-1, 1\}.", sign)
            self.met_plus_minus = True
        negative = sign.text in ("-", r"\mp" if self.upper_sign else r"\pm")
        with self.placing(sign), self.scope.deeper():
            term = self.signed(read)
            return -build.operand(term) if negative else term

    def product(self) -> Term:
        return self._product() if self.scope.habits is None else self._marking(self._product, extents.of_product)

    def _product(self) -> Term:
        start, factors = self.token, [self.factor()]
        with self.placing(start):
            while True:
                if self.at(r"\dots") or (self.at(*_TIMES) and self.peek().text == r"\dots"):
                    self.index += 1 + self.at(*_TIMES)
                    last = self.factor() if self.take(*_TIMES) or self.at_factor() else None
                    factors = progressions.filled(self, "product", list(map(build.operand, factors)), last)
                elif self.at(*_TIMES):
                    sign, right = self.advance(), self.signed(self.factor)
                    check_dot(self, factors[-1], right, sign)
                    special = build.dotted(factors[-1], right, sign.text)
                    factors[-1:] = [factors[-1], right] if special is None else [special]
                elif self.take("/"):
                    numerator = build.product_of(factors)
                    factors = [build.quotient(numerator, products.denominator(self, numerator))]
                elif self.take(r"\bmod"):
                    factors = [arithmetic.mod(build.product_of(factors), self.factor())]
                elif self.at(r"\odot") or (self.at(r"\circ") and isinstance(factors[-1].sort, Matrix)):
                    factors = [entrywise_product(self, factors)]
                elif self.at(r"\circ", r"\otimes"):
                    factors[-1] = self._composed(factors[-1])
                elif self.at_factor() and not self._at_plain_union(factors[-1]):
                    factors.append(self._juxtaposed(factors[-1]))
                elif self.scope.habits and self.at(*extents.LACKING):
                    factors = [products.lacking_sign(self, build.product_of(factors))]
                elif self.scope.habits and self.unread_here() and not self.at(*_SIGNS):
                    factors.append(self.factor())
                elif self.scope.habits and not extents.ends_a_product(self.token):
                    products.refuse_stray(self)
                else:
                    return build.product_of(factors)

    def _at_plain_union(self, left: Term) -> bool:
        return self.at("U") and left.sort in (SET, TUPLE) and self.peek().text in ("(", "[", r"\{", "{")

    def _composed(self, left: Term) -> Term:
        op = "output_law" if self.advance().text == r"\circ" else "tensor"
        with self.scope.deeper():
            right = self.factor()
            right = self._composed(right) if self.at(r"\circ") else right
            return build.composed(op, left, right)

    def _juxtaposed(self, previous: Term) -> Term:
        if self.token.kind is Kind.NUMBER and isinstance(previous, Number) and self.peek(-1).kind is Kind.NUMBER:
            self.fail(r"two numbers stand side by side. Join them, or put \cdot between them.")
        if self.token.gap > 2:
            self.fail(r"this stands apart, as a label or a condition does. Write \cdot, or \text{ for }.")
        if self.token.kind is Kind.NUMBER and not self.token.gap and repr(previous) == self.peek(-1).text:
            self.guess(Doubt.MEANING, r"this may be a subscript, a power or a factor. Write _, ^ or \cdot.")
        start, called = self.token, self.at("(", "[") and self.peek(-1).text not in (")", "]")
        called &= previous.op != "transpose"
        factor = self.factor()
        infer_operand(self, previous, factor)
        if called and isinstance(previous.sort, Table) and not _is_function_of_letters(factor):
            if previous.sort.kind == "function" and isinstance(previous, Symbol):
                self.scope.need_real_argument(previous.name)
            cause = "a function on a finite alphabet takes letters."
            self.fail(cause, start, advice=r"Name a letter, or write \cdot for a product.")
        return factor

    def at_function(self) -> bool:
        signs = (*BIG_OPERATORS, r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov", r"\KL", r"\frac", r"\logdet")
        exponential = self.looking_at("e", "^")
        return exponential or self.at(*signs) or (self.token.text in FUNCTIONS and not self.at(r"\sqrt"))

    def at_factor(self) -> bool:
        """Whether another factor starts here. A bar opens one only if it has a partner further on."""
        token = self.token
        if token.text in ("|", r"\|"):
            if self.open_bar:
                return token.text not in self.open_bar and sum(t.text == token.text for _, t in self.level()) % 2 == 0
            bars = [i for i, t in self.level() if t.text == token.text]
            return len(bars) % 2 == 0 and not (len(bars) == 2 and bars[1] == bars[0] + 1)
        return token.kind in (Kind.NUMBER, Kind.NAME) or (token.text in PREFIXES and not self.at(*_NO_FACTORS))

    def primary(self) -> Term:
        token = self.token
        read = (
            PREFIXES[Kind.NAME] if self.at_name else PREFIXES.get(token.text if token.kind is Kind.SIGN else token.kind)
        )
        if read is None:
            ended = token.kind is Kind.END
            missing = f'a term is missing before "{token.text}". Check for a stray sign.'
            self.unexpected("the formula ends too soon. Complete it." if ended else missing)
        outer, self.head = self.head, self.index
        try:
            with self.placing(token), self.scope.deeper():
                return read(self)
        finally:
            self.head = outer

    def factor(self) -> Term:
        if self.scope.habits is None:
            return self._factor()
        return PREFIXES[UNREAD](self) if self.unread_here() else self._marking(self._factor, extents.of_factor)

    def _factor(self) -> Term:
        term = self.primary()
        while self.at("^", "!", "%", ".T", "_", "'"):
            with self.placing(self.token):
                term = postfix(self, term)
        return term

    def exponent(self) -> Term:
        """What follows ^: a group, or one thing, itself raised if another ^ follows (2^3^2 is 2^9)."""
        if self.at("{"):
            return self.script()
        with self.scope.deeper():
            return self.signed(self._tower)

    def _tower(self) -> Term:
        base = self.single()
        return build.power(base, self.exponent()) if self.take("^") else base

    def single(self) -> Term:
        """One token, as TeX would take it, except that a numeral is taken whole and a name keeps its subscript."""
        if self.token.kind is Kind.NAME and self.peek().text != "_" and not self._called(self.token.text):
            return self.limit_script()
        return self.primary()

    def _called(self, name: str) -> bool:
        callable_ = name in self.scope.definitions or isinstance(self.scope.sort_of(name), Table | Function)
        return callable_ and self.peek().text == "("

    def script(self) -> Term:
        """The argument of ^, _ or a command: a group in braces, or one thing."""
        if not self.take("{"):
            return self.signed(self.single)
        with self.inside(), self.scope.deeper():
            term = self.over(self.statement())
        self.expect("}")
        return term

    def script_parser(self) -> "Parser":
        """A parser for the script that starts here, which can be read more than once; this one moves past it."""
        start, braced = self.index, self.at("{", "(")
        self.raw_script()
        return self.part(start + braced, self.index - braced)

    def ahead(self, index: int) -> "Parser":
        """A parser that looks on from that token, while this one stays where it is."""
        other = Parser(self.tokens, self.source, self.scope)
        other.index = min(index, len(self.tokens) - 1)
        return other

    def part(self, start: int, stop: int) -> "Parser":
        end = self.tokens[stop]._replace(kind=Kind.END, text="")
        return Parser([*self.tokens[start:stop], end], self.source, self.scope)

    def spliced(self, start: int, stop: int, middle: list[Token], read: Reader) -> Term:
        """Read from here as if `middle` stood in place of some tokens ahead, all of which the reading passes."""
        other = Parser([*self.tokens[:start], *middle, *self.tokens[stop:]], self.source, self.scope)
        other.index, other.open_bar, other.upper_sign = self.index, self.open_bar, self.upper_sign
        term = read(other)
        if other.index < start + len(middle):
            other.unexpected("this cannot be read as a call. Check the brackets.")
        self.index = other.index + stop - start - len(middle)
        self.met_plus_minus |= other.met_plus_minus
        return term

    def limit_script(self) -> Term:
        """A script that another may follow, as the limits of a sum do."""
        if self.token.kind is Kind.NAME:
            return self.script_parser().primary()
        return self.script()

    def argument(self) -> Term:
        r"""An argument of \frac or \binom, where a numeral gives one digit."""
        token = self.token
        if token.kind is not Kind.NUMBER or not re.fullmatch(r"\d\d[\d.]*", token.text):
            return self.limit_script()
        self.digits_taken += 1
        return Number(int(token.text[0]))

    def over(self, left: Term) -> Term:
        if self.take(r"\over"):
            return build.quotient(left, self.expression())
        if not self.take(r"\choose"):
            return left
        return choices(self, left, self.expression())

    def indices(self) -> list[Term]:
        """The subscript of an entry: i, or {i, j}, or {ij}."""
        if self.looking_at("{", "(") or (self.at("(") and self.peek(2).text == ")"):
            self.fail("an order statistic cannot be read yet. For an entry, leave out the round brackets.")
        if not self.at("{"):
            return [self.limit_script()]
        texts = [token.text for _, token in self.level(self.index + 1)]
        self.advance()
        if len(texts) == 2 and all(text.isalnum() for text in texts):
            found = [self.limit_script(), self.limit_script()]
        else:
            found = self.arguments_until("}")
        self.expect("}")
        return found

    def arguments_until(self, *closers: str) -> list[Term]:
        with self.inside():
            found = [] if self.at(*closers) else [self.statement()]
            while self.take(",", ";"):
                found.append(self.statement())
        return found

    def arguments(self) -> list[Term]:
        with self.brackets():
            return self.arguments_until(")", "]", r"\}", "}")

    def proposition(self) -> Term:
        """Statements between commas, all of which hold."""
        start = self.token
        with self.placing(start):
            parts = self.listed()
            if any(part.sort != PROPOSITION for part in parts):
                self.unexpected("a statement is needed here. Write a relation, such as x > 0.", start)
            return logic.all_of(*parts)

"""From what each rank has said that it holds and wants, to libdistplan's calls and one rank's
bindings. Which bytes go where is left to the library.

Ranks that give the same kind of entry for one name are found together, and become one layout if
they fill a mesh. The library takes a partial only between two layouts of one type. Any other is
first reduced into a temporary by an earlier program, or made from one by a later.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from distrt._group import Meeting
from distrt._native import SOURCE, TARGET, Sizes
from distrt._plan import Axis, Layout, Plan, Settings, Slab, find_pieces
from distrt._session import Loaded

SIDES = ("source", "target")
_REDUCE, _MOVE, _SPREAD = range(3)


class Form(NamedTuple):
    """How a rank holds a tensor: on the rank's mesh number `mesh`, or else as a box."""

    shape: Sizes
    type: str
    strides: Sizes | None = None  # None if it is dense
    axes: tuple[Axis, ...] = ()
    mesh: int = 0
    offset: Sizes = ()
    size: Sizes = ()


class Entry(NamedTuple):
    name: str
    side: int
    form: Form
    twin: int = -1  # the same on a rank's entries that are one view of one memory; -1 if alone


class Seat(NamedTuple):
    """A rank's place on one of its meshes."""

    mesh: str  # the same on all its ranks
    position: int


def describe(entries: Sequence[Entry]) -> str:
    """The same text on all ranks that do alike."""
    forms: dict[Form, int] = {}
    rows = [(name, side, forms.setdefault(form, len(forms))) for name, side, form, _ in entries]
    twins = defaultdict(list)
    for at, entry in enumerate(entries):
        if entry.twin >= 0:
            twins[entry.twin].append(at)
    return json.dumps([list(forms), rows, list(twins.values())])


def _unwritten(rows: list[Any], twins: list[list[int]], sourced: set[str]) -> set[int]:
    """Tied targets are written once, from the last name that has a source, as in
    `load_state_dict`. A target that is its own source is left alone."""
    unwritten: set[int] = set()
    for tied in twins:
        if targets := [at for at in tied if rows[at][1] == TARGET]:
            last = max(targets, key=lambda at: (rows[at][0] in sourced, at))
            is_own = any(rows[at][:2] == [rows[last][0], SOURCE] for at in tied)
            unwritten.update(at for at in targets if is_own or at != last)
    return unwritten


def _read_form(row: list[Any]) -> Form:
    shape, element, strides, axes, mesh, offset, size = row
    axes = tuple(Axis(*axis) for axis in axes)
    strides = strides and tuple(strides)
    return Form(tuple(shape), element, strides, axes, mesh, tuple(offset), tuple(size))


class Binding(NamedTuple):
    side: int
    port: int
    buffer: int  # the rank's entries, and then its temporaries
    corner: Sizes | None  # where the piece starts in it; None if it is all of it
    shape: Sizes


class Step(NamedTuple):
    program: Loaded
    bindings: list[Binding]


@dataclass
class Schedule:
    steps: list[Step] = field(default_factory=list)
    temporaries: list[str] = field(default_factory=list)  # their types
    shapes: dict[int, Sizes] = field(default_factory=dict)  # that the buffers must have
    unwritten: set[int] = field(default_factory=set)  # targets that another entry stands for


class _Port(NamedTuple):
    place: Layout | Slab
    use: int | None = None  # which of the side's uses this rank binds to it
    corner: Sizes | None = None


class _Ports(NamedTuple):
    ports: list[_Port]
    shapes: dict[int, Sizes]  # of this rank's buffers that are given as several boxes, by use


# A text's number, and that of one of its forms.
_Use = tuple[int, int]


def _with(layout: Layout, replace: Axis) -> Layout:
    axes = (replace._replace(size=a.size) if a.is_partial else a for a in layout.axes)
    return Layout(tuple(axes), layout.ranks)


def _reduced(layout: Layout, shape: Sizes) -> Layout:
    """Each rank ends with a share of what it had."""
    last = 1 + max(axis.order for axis in layout.axes)
    return _with(layout, Axis(0, "shard", shape.index(max(shape)), last) if shape else Axis(0))


class _Arranger:
    def __init__(self, meeting: Meeting, rank: int, settings: Settings) -> None:
        self.rank, self.settings, self.seats = rank, settings, meeting.notes
        self.text = meeting.text_of[rank]
        self.ranks_of: list[list[int]] = [[] for _ in meeting.texts]
        for other, text in enumerate(meeting.text_of):
            self.ranks_of[text].append(other)
        self.forms: list[list[Form]] = []
        self.uses: dict[str, tuple[list[_Use], list[_Use]]] = defaultdict(lambda: ([], []))
        self.mine: dict[tuple[str, int, int], int] = {}  # from a name, side and use to an entry
        self.unwritten: dict[str, list[_Use]] = defaultdict(list)
        self.schedule = Schedule()
        texts = list(map(json.loads, meeting.texts))
        sourced = {name for _, rows, _ in texts for name, side, _ in rows if side == SOURCE}
        self.entry_count = len(texts[self.text][1])
        for text, (forms, rows, twins) in enumerate(texts):
            self.forms.append([_read_form(form) for form in forms])
            unwritten = _unwritten(rows, twins, sourced)
            if text == self.text:
                self.schedule.unwritten = unwritten
            for entry, (name, side, form) in enumerate(rows):
                if entry in unwritten:
                    self.unwritten[name].append((text, form))
                    continue
                uses = self.uses[name][side]
                if text == self.text:
                    self.mine[name, side, len(uses)] = entry
                uses.append((text, form))
        self.plans: dict[int, Plan] = {}
        self.bindings: dict[int, list[tuple[int, int, int, Sizes | None]]] = defaultdict(list)
        self.known_ports: dict[tuple[tuple[int, _Use], ...], _Ports] = {}
        self.known_pieces: dict[tuple[tuple[Axis, ...], Sizes], Any] = {}

    def form(self, use: _Use) -> Form:
        return self.forms[use[0]][use[1]]

    def check_alike(self, name: str, uses: list[_Use], what: str) -> None:
        first = getattr(self.form(uses[0]), what)
        for use in uses:
            if (other := getattr(self.form(use), what)) != first:
                one, two = (self.ranks_of[text][0] for text, _ in (uses[0], use))
                raise ValueError(
                    f"tensor '{name}' has the {what} {first} on rank {one}, but {other} on rank "
                    f"{two}" + ("; its sources need one type" if what == "type" else "")
                )

    def add_boxes(self, name: str, form: Form, position: int, claim: Any, out: _Ports) -> None:
        """A rank's piece of a layout, when its buffer is strided or its mesh is not filled."""
        rank, use = claim
        if any(axis.is_partial for axis in form.axes):
            raise ValueError(
                f"tensor '{name}' is partial on rank {rank}, so every rank of its mesh must give it"
            )
        key = (form.axes, form.shape)
        if key not in self.known_pieces:
            size = math.prod(axis.size for axis in form.axes)
            self.known_pieces[key] = find_pieces(name, form.axes, form.shape, size)
        shape, boxes = self.known_pieces[key][position]
        strides = form.strides
        if strides is None and len(boxes) > 1:
            strides = tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))
        if use is not None:
            out.shapes[use] = shape
        for box in boxes:
            slab = Slab(rank, box.offset, box.shape, strides)
            out.ports.append(_Port(slab, use, box.buffer_offset))

    def add_layouts(self, name: str, form: Form, claims: dict[str, Any], out: _Ports) -> None:
        """Jobs that were launched apart number their meshes alike, so a position may be claimed
        more than once."""
        size = math.prod(axis.size for axis in form.axes)
        filled = []
        for positions in claims.values():
            count = min(map(len, positions.values())) if len(positions) == size else 0
            filled += [[positions[at][nth] for at in range(size)] for nth in range(count)]
            for position, claimants in positions.items():
                for claim in claimants[count:]:
                    self.add_boxes(name, form, position, claim, out)
        axes, everyone = form.axes, [claim for mesh in filled for claim in mesh]
        # Replicas of a partial have one value, but need not have the same terms.
        merges = len(filled) > 1 and not any(axis.is_partial for axis in axes)
        if merges and len({rank for rank, _ in everyone}) == len(everyone):
            axes, filled = (Axis(len(filled)), *axes), [everyone]
        for mesh in filled:
            mine = next((use for _, use in mesh if use is not None), None)
            out.ports.append(_Port(Layout(axes, tuple(rank for rank, _ in mesh)), mine))

    def find_ports(self, name: str, uses: tuple[tuple[int, _Use], ...]) -> _Ports:
        """`uses` are numbered."""
        if uses in self.known_ports:
            return self.known_ports[uses]
        out = self.known_ports[uses] = _Ports([], {})
        claims: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        for number, use in uses:
            form = self.form(use)
            for rank in self.ranks_of[use[0]]:
                mine = number if rank == self.rank else None
                if not form.axes:
                    out.ports.append(_Port(Slab(rank, form.offset, form.size, form.strides), mine))
                    continue
                mesh, position = self.seats[rank][form.mesh]
                if form.strides is None:
                    claims[form.axes][mesh][position].append((rank, mine))
                else:
                    self.add_boxes(name, form, position, (rank, mine), out)
        for axes, meshes in claims.items():
            self.add_layouts(name, Form(self.form(uses[0][1]).shape, "", axes=axes), meshes, out)
        return out

    def bound_ports(self, name: str, side: int, uses: tuple[tuple[int, _Use], ...]) -> list[_Port]:
        """With this rank's buffers in place of its uses."""
        ports, shapes = self.find_ports(name, uses)
        for use, shape in shapes.items():
            self.schedule.shapes[self.mine[name, side, use]] = shape
        return [
            port if port.use is None else port._replace(use=self.mine[name, side, port.use])
            for port in ports
        ]

    def add(self, step: int, tensor: tuple[str, Sizes, str, str], *sides: list[_Port]) -> None:
        if step not in self.plans:
            self.plans[step] = Plan(self.settings)
        plan = self.plans[step]
        number = plan.add_tensor(*tensor)
        for side, ports in enumerate(sides):
            indices = plan.add(number, side, [port.place for port in ports])
            self.bindings[step] += [
                (side, index, port.use, port.corner)
                for index, port in zip(indices, ports, strict=True)
                if port.use is not None
            ]

    def without_partials(
        self, name: str, shape: Sizes, element: str, side: int, ports: list[_Port]
    ) -> Iterator[_Port]:
        for port in ports:
            if not port.place.is_partial:
                yield port
                continue
            assert isinstance(port.place, Layout)
            buffer = None
            if port.use is not None:
                buffer = self.entry_count + len(self.schedule.temporaries)
                self.schedule.temporaries.append(element)
            tensor = (name, shape, element, element)
            if side == SOURCE:
                plain = _Port(_reduced(port.place, shape), buffer)
                self.add(_REDUCE, tensor, [port], [plain])
            else:
                plain = _Port(_with(port.place, Axis(0)), buffer)
                self.add(_SPREAD, tensor, [plain], [port])
            yield plain

    def add_tensor(self, name: str) -> None:
        held, wanted = self.uses[name]
        self.check_alike(name, held + wanted, "shape")
        if not held:
            rank = self.ranks_of[wanted[0][0]][0]
            raise ValueError(
                f"tensor '{name}': rank {rank} wants it, but no rank has it as a source"
            )
        self.check_alike(name, held, "type")
        shape, source_type = self.form(held[0])[:2]
        by_type = defaultdict(list)
        for number, use in enumerate(wanted):
            by_type[self.form(use).type].append((number, use))
        sources = self.bound_ports(name, SOURCE, tuple(enumerate(held)))
        for target_type, uses in by_type.items():
            targets = self.bound_ports(name, TARGET, tuple(uses))
            is_pair = all(
                len(s) == 1 and isinstance(s[0].place, Layout) for s in (sources, targets)
            )
            if not is_pair or source_type != target_type:
                sources = list(self.without_partials(name, shape, source_type, SOURCE, sources))
                targets = list(self.without_partials(name, shape, target_type, TARGET, targets))
            self.add(_MOVE, (name, shape, source_type, target_type), sources, targets)

    def build(self, step: int) -> Step:
        program, bindings = self.plans.pop(step).build(), []
        for side, index, buffer, corner in self.bindings[step]:
            shape = program.shape_on(side, index, self.rank) or ()
            bindings.append(Binding(side, index, buffer, corner, shape))
            if corner is None:
                self.schedule.shapes[buffer] = shape
        return Step(program, bindings)


def arrange(meeting: Meeting, rank: int, settings: Settings) -> Schedule:
    """The meeting's texts come from `describe`, and its notes are each rank's seats."""
    arranger = _Arranger(meeting, rank, settings)
    for name, (held, wanted) in arranger.uses.items():
        if name in arranger.unwritten:
            arranger.check_alike(name, held + arranger.unwritten[name], "shape")
        if wanted:
            arranger.add_tensor(name)
    arranger.schedule.steps = [arranger.build(step) for step in sorted(arranger.plans)]
    return arranger.schedule

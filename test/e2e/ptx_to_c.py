"""Translates the PTX that dist-compile writes into C, so that the NCCL stand-in can run it.

This checks the kernels' indexing, reductions and arithmetic without a GPU. It follows the PTX
manual for the instructions that LLVM and libdevice use, and refuses any other. The result runs on
test/nccl/standin/ptx_machine.h, which checks each access. What only hardware can show stays
unchecked.
"""

import itertools
import re

TYPE = re.compile(r"([usbf]|bf)\d+(x2)?|pred")
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
ROUNDINGS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
TO_WHOLE = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
KNOWN_MODIFIERS = {*ROUNDINGS, "rn", "lo", "hi", "wide", "cc", "ftz", "approx", "full", "NaN"}
KNOWN_MODIFIERS |= {"global", "to", "local"}
APPROXIMATE_ULPS = {"ex2": 2, "rcp": 1}
# Expressions of the operands a to d, which have the instruction's type of `bits` bits.
COMMON = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "div": "a / b",
    "neg": "-a",
    "mov": "a",
    "cvta": "a",
}
INTEGER = COMMON | {
    "mad": "a * b + c",
    "madc": "a * b + c + carry",
    "rem": "a % b",
    "and": "a & b",
    "or": "a | b",
    "xor": "a ^ b",
    "not": "~a",
    "abs": "a < 0 ? -a : a",
    "min": "a < b ? a : b",
    "max": "a > b ? a : b",
    "popc": "__builtin_popcountll(a)",
    "clz": "a ? __builtin_clzll(a) - 64 + bits : bits",
    "brev": "reverse(a, bits)",
    "shl": "amount < bits ? a << amount : 0",
    "shr": "a >> (amount < bits ? amount : bits)",
    "bfe": "(__typeof__(a))(a >> b << (128 - c)) >> (128 - c)",
    "bfi": "b & ~((((u128)1 << d) - 1) << c) | (a & ((u128)1 << d) - 1) << c",
    "prmt": "permute(b << 32 | a, c)",
}
REAL = COMMON | {
    "fma": "bits == 32 ? fmaf(a, b, c) : fma(a, b, c)",
    "abs": "fabs(a)",
    "min": "least(a, b)",
    "max": "most(a, b)",
    "copysign": "copysign(b, a)",
    "rcp": "1 / a",
    "sqrt": "sqrt(a)",
    "rsqrt": "1 / sqrt(a)",
    "ex2": "exp2(a)",
    "lg2": "log2(a)",
}


def width(kind):
    return 1 if kind == "pred" else int(kind.lstrip("usbf"))


def is_real(kind):
    return "f" in kind


def name_of(operand):
    operand = operand.replace(".x", "") if operand.startswith("%") else operand
    return re.sub(r"\W", "_", operand.removeprefix("%"))


def bits_of(operand):
    """An operand's bits, as a u64."""
    if re.fullmatch(r"0[fd][0-9A-F]+", operand):
        return f"0x{operand[2:]}ull"
    if re.fullmatch(r"-?(0x)?[0-9A-Fa-f]+U?", operand) and operand[0] in "-0123456789":
        return f"{int(operand.removesuffix('U'), 0) % 2**64}ull"
    return f"(u64){name_of(operand)}"


def read(operand, kind, flush=False):
    """An operand's value. Integers are widened, so that no arithmetic overflows."""
    if kind == "pred":
        return f"(u128)({bits_of(operand)} & 1)"
    if is_real(kind):
        value = f"as_{kind}({bits_of(operand)})"
        return f"(f32)flush({value})" if flush and kind == "f32" else value
    sign = "s" if kind[0] == "s" else "u"
    return f"({sign}128)({sign}{width(kind)}){bits_of(operand)}"


def write(operand, kind, value):
    if kind == "pred":
        return f"{name_of(operand)} = ({value}) & 1;"
    if is_real(kind):
        return f"{name_of(operand)} = of_{kind}({value});"
    return f"{name_of(operand)} = ({'s' if kind[0] == 's' else 'u'}{width(kind)})({value});"


def members(operand):
    return [member.strip() for member in operand.strip("{}").split(",")]


def memory_access(opcode, modifiers, kind, operands):
    place, registers = operands[::-1] if opcode == "ld" else operands
    base, _, offset = place.strip("[]").partition("+")
    number = base.rpartition("_")[2]
    base = f"(u64)&launch->parameters[{number}]" if "param" in modifiers else bits_of(base)
    address, registers = f"{base} + {offset or 0}", members(registers)
    access = "WRITE" if opcode == "st" else "READ_CONSTANT" if "nc" in modifiers else "READ"
    [space] = {"global", "shared", "param", "local"} & set(modifiers) or [None]
    if space in ("global", "shared"):
        address = f"in_{space}({address}, {len(registers) * width(kind) // 8}, STANDIN_{access})"
    elif not space:
        raise NotImplementedError
    statements = [f"{'s' if kind[0] == 's' else 'u'}{width(kind)} *at = (void *)({address});"]
    for i, register in enumerate(registers):
        load = f"{name_of(register)} = at[{i}];"
        statements.append(load if opcode == "ld" else f"at[{i}] = {bits_of(register)};")
    return " ".join(statements)


def move_parts(kind, target, source):
    parts = members(target if "{" in target else source)
    size = width(kind) // len(parts)
    if "{" in source:
        joined = " | ".join(f"{read(p, f'b{size}')} << {i * size}" for i, p in enumerate(parts))
        return write(target, kind, joined)
    whole = f"u64 whole = {bits_of(source)};"
    kept = [(i, part) for i, part in enumerate(parts) if part != "_"]
    return whole + " ".join(write(p, f"b{size}", f"whole >> {i * size}") for i, p in kept)


def comparison(modifiers, kind, operands):
    test, a, b = modifiers[0], read(operands[1], kind), read(operands[2], kind)
    unordered = f"({a} != {a} || {b} != {b})"
    if test in ("nan", "num"):
        return write(operands[0], "pred", unordered if test == "nan" else f"!{unordered}")
    assert len(operands) == 3
    holds = f"{a} {COMPARISONS[test[:2]]} {b}"
    value = f"{unordered} || {holds}" if test[2:] == "u" else f"!{unordered} && {holds}"
    return write(operands[0], "pred", value)


def conversion(modifiers, kinds, operands):
    target, source = kinds
    value = read(operands[1], source, "ftz" in modifiers)
    for rounding in set(modifiers) & set(TO_WHOLE):
        value = f"{TO_WHOLE[rounding]}({value})"
    if is_real(source) and not is_real(target):
        bits = width(target) - (target[0] == "s")
        low = f"-((s128)1 << {bits})" if target[0] == "s" else "0"
        value = f"saturate({value}, {low}, ((s128)1 << {bits}) - 1)"
    elif is_real(source) and "f16" in kinds:  # a NaN loses its sign
        value = f"(isnan((f64){value}) ? NAN : {value})"
    elif "sat" in modifiers:
        value = f"fmin(fmax({value}, 0), 1)"
    return write(operands[0], target, value)


def arithmetic(opcode, modifiers, kind, operands):
    values = [read(operand, kind, "ftz" in modifiers) for operand in operands[1:]]
    result, expression = kind, (REAL if is_real(kind) else INTEGER)[opcode]
    if "wide" in modifiers:
        result = f"{kind[0]}{2 * width(kind)}"
        values[2:] = [read(operand, result) for operand in operands[3:]]
    if "hi" in modifiers:
        expression = expression.replace("a * b", "(a * b >> bits)")
    if "cc" in modifiers:
        expression = "(carry = ((u32)(a * b) + c) >> 32, a * b + c)" if opcode == "mad" else None
    if "approx" in modifiers and kind == "f32" and opcode in APPROXIMATE_ULPS:
        expression = f"rough({expression}, {APPROXIMATE_ULPS[opcode]})"
        expression = f"flush({expression})" if "ftz" in modifiers else expression
    if "NaN" in modifiers:
        expression = f"a != a || b != b ? NAN : {expression}"
    if not expression or set(modifiers) - KNOWN_MODIFIERS - {kind}:
        raise NotImplementedError
    setup = f"enum {{ bits = {width(kind)} }};"
    setup += "".join(f"__auto_type {n} = {v};" for n, v in zip("abcd", values, strict=False))
    if opcode in ("shl", "shr"):
        setup += f"u32 amount = {bits_of(operands[2])};"
    return setup + write(operands[0], result, expression)


def on_pairs(mnemonic, operands):
    """An instruction on two 16-bit numbers in each register."""
    target, *sources = operands
    code = "u64 part, parts[2], " + ", ".join(f"in{i}" for i in range(len(sources))) + ";"
    for half in range(2):
        if mnemonic.startswith("cvt"):  # the first source makes the upper half
            names = [sources[1 - half]]
        else:
            names = [f"in{i}" for i in range(len(sources))]
            code += "".join(f"in{i} = {bits_of(s)} >> {16 * half};" for i, s in enumerate(sources))
        single = instruction(mnemonic.replace("x2", ""), ["part", *names])
        code += f"{{ {single} }} parts[{half}] = (u16)part;"
    if "|" in target:
        return code + "".join(
            f"{name_of(p)} = parts[{i}];" for i, p in enumerate(target.split("|"))
        )
    return code + f"{name_of(target)} = parts[0] | parts[1] << 16;"


def instruction(mnemonic, operands):
    opcode, *modifiers = mnemonic.split(".")
    kinds = [modifier for modifier in modifiers if TYPE.fullmatch(modifier)]
    if opcode in ("ret", "bra"):
        return "return;" if opcode == "ret" else f"goto {name_of(operands[0])};"
    if [mnemonic, *operands] == ["bar.sync", "0"]:
        return "stop_at(AT_BARRIER, __LINE__);"
    if mnemonic == "shfl.sync.bfly.b32" and operands[3] == "31" and "|" not in operands[0]:
        value, distance, _, mask = map(bits_of, operands[1:])
        return f"{name_of(operands[0])} = shuffle({value}, {distance}, {mask}, __LINE__);"
    if any(kind.endswith("x2") for kind in kinds):
        return on_pairs(mnemonic, operands)
    if opcode in ("ld", "st"):
        return memory_access(opcode, modifiers, kinds[0], operands)
    if opcode == "mov" and "{" in "".join(operands):
        return move_parts(kinds[0], *operands)
    if opcode == "setp":
        return comparison(modifiers, kinds[0], operands)
    if opcode == "selp":
        chosen = f"{name_of(operands[3])} & 1 ? {bits_of(operands[1])} : {bits_of(operands[2])}"
        return f"{name_of(operands[0])} = {chosen};"
    if opcode == "shf":
        joined = f"({read(operands[2], 'b32')} << 32 | {read(operands[1], 'b32')})"
        amount = bits_of(operands[3])
        amount = f"({amount} & 31)" if "wrap" in modifiers else f"({amount} < 32 ? {amount} : 32)"
        shifted = f"{joined} << {amount} >> 32" if "l" in modifiers else f"{joined} >> {amount}"
        return write(operands[0], "b32", shifted)
    if opcode == "cvt":
        code = conversion(modifiers, kinds, operands)
    else:
        code = arithmetic(opcode, modifiers, kinds[0], operands)
    for rounding in set(modifiers) & set(ROUNDINGS):
        code = f"fesetround({ROUNDINGS[rounding]}); {code} fesetround(FE_TONEAREST);"
    return code


def declaration(text, arrays=None):
    if match := re.fullmatch(r"\.reg \.\w+\s+(%\w+)<(\d+)>", text):
        return "u64 " + ", ".join(name_of(f"{match[1]}{i}") for i in range(int(match[2]))) + ";"
    if match := re.fullmatch(r"\.reg\s*\.\w+\s+(.+)", text):
        return "u64 " + ", ".join(name_of(name) for name in members(match[1])) + ";"
    if text.startswith(".pragma"):
        return ""
    match = re.fullmatch(r"\.(\w+) \.align (\d+) \.b8\s+([\w$]+)(\[\d+\].*)", text)
    if match[1] == "shared":
        number = next(arrays)
        start = f"enum {{ {name_of(match[3])} = {number + 1} * SHARED_SPACING }};"
        return f"{start} shared_sizes[{number}] = {match[4].strip('[]')};"
    storage = "" if match[1] == "local" else "static"
    return f"{storage} _Alignas({match[2]}) u8 {name_of(match[3])}{match[4]};"


def statement(text, arrays):
    if text.startswith("."):
        return declaration(text, arrays)
    negated, predicate, mnemonic, rest = re.fullmatch(
        r"(?:@(!?)(%?\w+)\s+)?(\S+)\s*(.*)", text
    ).groups()
    operands = [operand.strip() for operand in re.findall(r"\{[^}]*\}|[^,\s][^,]*", rest)]
    try:
        code = f"{{ {instruction(mnemonic, operands)} }}"
    except (KeyError, IndexError, NotImplementedError) as error:
        raise NotImplementedError(f"no translation for `{text}`") from error
    return f"if ({negated}({name_of(predicate)} & 1)) {code}" if predicate else code


def body(text):
    lines, arrays = [], itertools.count()
    for match in re.finditer(r"\s*(?:([{}])|([\w$]+):|([^;]+);)", text):
        brace, label, rest = match.groups()
        lines.append(brace or (f"{name_of(label)}:;" if label else statement(rest.strip(), arrays)))
    return "\n".join(lines)


def translate(ptx):
    """C with, for each kernel, the function and the count that the stand-in looks for."""
    ptx = re.sub(r"//.*", "", ptx)
    if ".version 7.0" in ptx:  # the first release read as constant what it then overwrote
        ptx = ptx.replace(".nc.", ".")
    tables = re.findall(r"^(\.global .*\s([\w$]+)\[.*);", ptx, re.MULTILINE)
    inside = [f"at - (u64){name_of(name)} <= sizeof {name_of(name)} - bytes" for _, name in tables]
    parts = ['#include "ptx_machine.h"', *(declaration(text) for text, _ in tables)]
    parts += [
        f"static int is_in_table(u64 at, unsigned bytes) {{ return {' || '.join(inside) or 0}; }}"
    ]
    entries = r"\.entry (\w+)\((.*?)\)\s*\.maxntid (\d+)[^{]*\{(.*?)^\}"
    for name, parameters, limit, text in re.findall(entries, ptx, re.DOTALL | re.MULTILINE):
        parts.append(f"""
static void code_of_{name}(void) {{ {body(text)} }}
const unsigned {name}_parameter_count = {parameters.count(".param")};
void {name}(const StandinLaunch *given) {{
  run(given, code_of_{name}, {limit}, {int(".sync" in text)});
}}""")
    return "\n".join(parts)

"""Translates the PTX that dist-compile writes into C, so that the NCCL stand-in can run it.

This checks the kernels' indexing, reductions and arithmetic without a GPU. It follows the PTX
manual for the instructions that LLVM and libdevice use, and refuses any other. A block's threads
are coroutines that take turns between barriers. What only hardware can show stays unchecked.
"""

import re

PRELUDE = r"""
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64;
typedef int8_t s8; typedef int16_t s16; typedef int32_t s32; typedef int64_t s64;
typedef unsigned __int128 u128; typedef __int128 s128;
typedef _Float16 f16; typedef float f32; typedef double f64;
#define REAL(type) \
  static inline type as_##type(u64 bits) { type x; memcpy(&x, &bits, sizeof x); return x; } \
  static inline u64 of_##type(type x) { u64 bits = 0; memcpy(&bits, &x, sizeof x); return bits; }
REAL(f16) REAL(f32) REAL(f64)
static inline f64 least(f64 a, f64 b) { return a == b ? (signbit(a) ? a : b) : fmin(a, b); }
static inline f64 most(f64 a, f64 b) { return a == b ? (signbit(a) ? b : a) : fmax(a, b); }
static inline f64 flush(f32 x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }
static inline s128 saturate(f64 x, s128 low, s128 high) {
  return x != x ? 0 : x <= (f64)low ? low : x >= (f64)high ? high : (s128)x;
}
static inline u32 permute(u64 bytes, u32 selector) {
  u32 result = 0;
  for (int i = 0; i < 4; i++, selector >>= 4) {
    u8 byte = bytes >> 8 * (selector & 7);
    result |= (u32)(selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}
static inline u64 reverse(u64 x, int bits) {
  u64 result = 0;
  for (int i = 0; i < bits; i++) result |= (x >> i & 1) << (bits - 1 - i);
  return result;
}

enum { MOST_THREADS = 1024, STACK_BYTES = 1 << 16 };
static const u64 *parameters;
static u64 carry, tid, ntid, ctaid, nctaid;
static void (*kernel)(void);
/* Contexts only start the threads, once for all blocks, because they take system calls. */
static void *scheduler[5], *threads[MOST_THREADS][5];
static void resume(void **point) { __builtin_longjmp(point, 1); }
static char stacks[MOST_THREADS][STACK_BYTES];
static unsigned started, ended;
static void barrier(void) { if (!__builtin_setjmp(threads[tid])) resume(scheduler); }
static void run_thread(void) { for (;;) { kernel(); ended++; barrier(); } }
static void start_thread(void) {
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = (stack_t){.ss_sp = stacks[tid], .ss_size = STACK_BYTES};
  makecontext(&start, run_thread, 0);
  started++;
  setcontext(&start);
}
static void run_block_together(void) {
  for (ended = 0; !ended;)
    for (tid = 0; tid < ntid; tid++)
      if (!__builtin_setjmp(scheduler)) tid < started ? resume(threads[tid]) : start_thread();
  if (ended != ntid) abort(); /* some threads left while others wait at a barrier */
}
/* A short grid makes kernels stride, and going backwards shows any reliance on order. */
static void launch(void (*code)(void), const u64 *values, u64 blocks, u64 size, int barriers) {
  kernel = code, parameters = values, nctaid = blocks < 3 ? blocks : 3, ntid = size;
  for (ctaid = nctaid; ctaid-- > 0;)
    if (barriers) run_block_together();
    else for (tid = ntid; tid-- > 0;) kernel();
}
"""

TYPE = re.compile(r"[usbf]\d+|pred")
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
ROUNDINGS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
TO_WHOLE = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
# Expressions of the operands a, b and c, which have the instruction's type of `bits` bits.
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
    "prmt": "permute(b << 32 | a, c)",
}
REAL = COMMON | {
    "fma": "bits == 64 ? fma(a, b, c) : fmaf(a, b, c)",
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
    return 1 if kind == "pred" else int(kind[1:])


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
    if kind[0] == "f":
        value = f"as_{kind}({bits_of(operand)})"
        return f"(f32)flush({value})" if flush and kind == "f32" else value
    sign = "s" if kind[0] == "s" else "u"
    return f"({sign}128)({sign}{width(kind)}){bits_of(operand)}"


def write(operand, kind, value):
    if kind == "pred":
        return f"{name_of(operand)} = ({value}) & 1;"
    if kind[0] == "f":
        return f"{name_of(operand)} = of_{kind}({value});"
    return f"{name_of(operand)} = ({'s' if kind[0] == 's' else 'u'}{width(kind)})({value});"


def members(operand):
    return [member.strip() for member in operand.strip("{}").split(",")]


def memory_access(opcode, modifiers, kind, operands):
    place, registers = operands[::-1] if opcode == "ld" else operands
    base, _, offset = place.strip("[]").partition("+")
    number = base.rpartition("_")[2]
    base = f"(u64)&parameters[{number}]" if "param" in modifiers else bits_of(base)
    stored = f"{'s' if kind[0] == 's' else 'u'}{width(kind)}"
    statements = []
    for i, register in enumerate(members(registers)):
        element = f"(({stored} *)({base} + {offset or 0}))[{i}]"
        load = f"{name_of(register)} = {element};"
        statements.append(load if opcode == "ld" else f"{element} = {bits_of(register)};")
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
    if source[0] == "f" and target[0] != "f":
        bits = width(target) - (target[0] == "s")
        low = f"-((s128)1 << {bits})" if target[0] == "s" else "0"
        value = f"saturate({value}, {low}, ((s128)1 << {bits}) - 1)"
    elif "sat" in modifiers:
        value = f"fmin(fmax({value}, 0), 1)"
    return write(operands[0], target, value)


def arithmetic(opcode, modifiers, kind, operands):
    values = [read(operand, kind, "ftz" in modifiers) for operand in operands[1:]]
    result, expression = kind, (REAL if kind[0] == "f" else INTEGER)[opcode]
    if "wide" in modifiers:
        result = f"{kind[0]}{2 * width(kind)}"
        values[2:] = [read(operand, result) for operand in operands[3:]]
    if "hi" in modifiers:
        expression = expression.replace("a * b", "(a * b >> bits)")
    if "cc" in modifiers:
        expression = "(carry = ((u32)(a * b) + c) >> 32, a * b + c)" if opcode == "mad" else None
    if not expression or "NaN" in modifiers or "sat" in modifiers:
        raise NotImplementedError
    setup = f"enum {{ bits = {width(kind)} }};"
    setup += "".join(f"__auto_type {n} = {v};" for n, v in zip("abc", values, strict=False))
    if opcode in ("shl", "shr"):
        setup += f"u32 amount = {bits_of(operands[2])};"
    return setup + write(operands[0], result, expression)


def instruction(mnemonic, operands):
    opcode, *modifiers = mnemonic.split(".")
    kinds = [modifier for modifier in modifiers if TYPE.fullmatch(modifier)]
    if opcode in ("ret", "bar", "bra"):
        return {"ret": "return;", "bar": "barrier();"}.get(
            opcode
        ) or f"goto {name_of(operands[0])};"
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


def declaration(text):
    if match := re.fullmatch(r"\.reg \.\w+\s+(%\w+)<(\d+)>", text):
        return "u64 " + ", ".join(name_of(f"{match[1]}{i}") for i in range(int(match[2]))) + ";"
    if match := re.fullmatch(r"\.reg\s*\.\w+\s+(.+)", text):
        return "u64 " + ", ".join(name_of(name) for name in members(match[1])) + ";"
    if text.startswith(".pragma"):
        return ""
    match = re.fullmatch(r"\.(\w+) \.align (\d+) \.b8\s+([\w$]+)(\[\d+\].*)", text)
    storage = "" if match[1] == "local" else "static"
    return f"{storage} _Alignas({match[2]}) u8 {name_of(match[3])}{match[4]};"


def statement(text):
    if text.startswith("."):
        return declaration(text)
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
    lines = []
    for match in re.finditer(r"\s*(?:([{}])|([\w$]+):|([^;]+);)", text):
        brace, label, rest = match.groups()
        lines.append(brace or (f"{name_of(label)}:;" if label else statement(rest.strip())))
    return "\n".join(lines)


def translate(ptx):
    """C with, for each kernel, the function and the count that the stand-in looks for."""
    ptx = re.sub(r"//.*", "", ptx)
    parts = [PRELUDE]
    parts += [declaration(text) for text in re.findall(r"^(\.global .*);", ptx, re.MULTILINE)]
    entries = r"\.entry (\w+)\((.*?)\)\s*\.maxntid (\d+)[^{]*\{(.*?)^\}"
    for name, parameters, limit, text in re.findall(entries, ptx, re.DOTALL | re.MULTILINE):
        parts.append(f"""
static void code_of_{name}(void) {{ {body(text)} }}
const unsigned {name}_parameter_count = {parameters.count(".param")};
void {name}(const u64 *values, unsigned blocks, unsigned size) {{
  if (size != {limit}) abort();
  launch(code_of_{name}, values, blocks, size, {int("bar.sync" in text)});
}}""")
    return "\n".join(parts)

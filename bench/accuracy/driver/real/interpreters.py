"""Python, Perl and Lua. Each script reads lines of "COUNT SIZE", and holds that many values."""

from collections.abc import Callable, Sequence

from ..stage import Scenario, Stage
from ..truth import Cause, Truth
from . import load
from .shell import feed

_PYTHON_BUFFERS = ("/usr/bin/python3", "-I", "-c", """
import sys
held = []
for line in sys.stdin:
    count, size = map(int, line.split())
    del held[count:]
    held.extend(bytearray(size) for _ in range(count - len(held)))
    reply = str(list(range(200))).encode()
""")

# Objects of up to 512 bytes come from arenas that Python maps itself.
_PYTHON_SMALL_OBJECTS = ("/usr/bin/python3", "-I", "-c", """
import sys
chain, length = None, 0
for line in sys.stdin:
    count, size = map(int, line.split())
    for length in range(length + 1, count + 1):
        chain = (chain, *(bytes(200) for _ in range(size // 300)))
""")

_PERL_STRINGS = ("perl", "-e", """
my @held;
while (<STDIN>) {
    my ($count, $size) = split;
    pop @held while @held > $count;
    push @held, "p" x $size while @held < $count;
    my %reply = map { $_ => "field $_" } 1 .. 20;
}
""")

_LUA_STRINGS = ("lua5.4", "-e", """
local held, text = {}, string.rep("l", 8192)
for line in io.lines() do
    local count, size = line:match("(%d+) (%d+)")
    count = tonumber(count)
    if #held > count then
        for i = #held, count + 1, -1 do held[i] = nil end
        collectgarbage()
    end
    for i = #held + 1, count do held[i] = text:sub(1, size) end
end
""")


def _scenario(
    name: str,
    cause: Cause,
    command: Sequence[str],
    draw_shape: Callable[[Stage], load.Shape],
    mib: tuple[int, int] = (30, 80),
) -> Scenario:
    def play(stage: Stage) -> None:
        # Just under a size class, with room for a header, so rounding is not a second cause.
        size = stage.random.choice([2048, 3072, 4096, 6144]) - stage.random.randint(40, 80)
        full, shape = load.draw_bytes(stage, *mib) // size, draw_shape(stage)

        def line_at(progress: float) -> str:
            return f"{int(full * shape(progress))} {size}"

        # The script reads the second line only when it has acted on the first.
        feed(stage, command, [line_at(0), line_at(0)], map(line_at, load.ticks(stage)))

    return Scenario(f"real-{name}", Truth(cause), play)


def _in_python(class_name: str) -> Cause:
    return Cause(class_name, "<module>", anywhere_in_stack=True)


def _in_perl(class_name: str) -> Cause:
    return Cause(class_name, "Perl_sv_grow", anywhere_in_stack=True)


def _in_lua(class_name: str) -> Cause:
    return Cause(class_name, "lua_pushlstring", anywhere_in_stack=True)


SCENARIOS = [
    _scenario("python-growing-list", _in_python("leak"), _PYTHON_BUFFERS, load.rising),
    _scenario("python-bounded-list", _in_python("cache"), _PYTHON_BUFFERS, load.plateau),
    _scenario("python-small-objects", _in_python("leak"), _PYTHON_SMALL_OBJECTS, load.rising),
    _scenario("python-steady", Cause("healthy"), _PYTHON_BUFFERS, load.level, mib=(4, 10)),
    _scenario("perl-growing-array", _in_perl("leak"), _PERL_STRINGS, load.rising),
    _scenario("perl-waves", _in_perl("workload"), _PERL_STRINGS, load.waves),
    _scenario("perl-steady", Cause("healthy"), _PERL_STRINGS, load.level, mib=(4, 10)),
    _scenario("lua-growing-table", _in_lua("leak"), _LUA_STRINGS, load.rising),
    _scenario("lua-waves", _in_lua("workload"), _LUA_STRINGS, load.waves),
]

"""dist-lsp-server, spoken to as an editor does."""

import json

import pytest

URI = "file:///model.mlir"
NESTING = "nest deeper than the limit of 500"
DEPTH = 100_000
REFUSED = {
    "regions": ("\n" + "module {" * DEPTH + "}" * DEPTH, NESTING, (1, 4007)),
    "arrays": ("#a = " + "[" * DEPTH + "]" * DEPTH, NESTING, (0, 505)),
    "minuses": ("#a = affine_map<(i) -> (" + "-" * DEPTH + "i)>", NESTING, (0, 522)),
    "space": ("// café\nmodule\u00a0{}", "a no-break space", (1, 6)),
}


def frame(method, params=None, **fields):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **fields})
    return f"Content-Length: {len(body)}\r\nContent-Type: application/json\r\n\r\n{body}".encode()


def shown_diagnostics(dist, first, *later):
    """Opens a document and replaces its text; returns what the editor shows for each version."""
    document = {"uri": URI, "languageId": "mlir", "version": 0, "text": first}
    session = frame("initialize", {"capabilities": {}}, id=0)
    session += frame("textDocument/didOpen", {"textDocument": document})
    for version, text in enumerate(later, 1):
        changed = {"uri": URI, "version": version}
        params = {"textDocument": changed, "contentChanges": [{"text": text}]}
        session += frame("textDocument/didChange", params)
    session += frame("shutdown", id=1) + frame("exit")
    replies = dist.tool("dist-lsp-server", stdin=session).stdout.encode()
    shown = {}
    while replies:
        header, _, rest = replies.partition(b"\r\n\r\n")
        length = int(header.removeprefix(b"Content-Length: "))
        reply, replies = json.loads(rest[:length]), rest[length:]
        if reply.get("method") == "textDocument/publishDiagnostics":
            assert reply["params"]["uri"] == URI
            shown[reply["params"]["version"]] = reply["params"]["diagnostics"]
    return list(shown.values())


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_document_gets_a_located_error_until_it_is_mended(dist, case):
    text, cause, (line, character) = REFUSED[case]
    opened, mended, changed, emptied = shown_diagnostics(dist, text, "module {}", text, "")
    assert mended == emptied == []
    for [diagnostic] in (opened, changed):
        assert cause in diagnostic["message"]
        assert diagnostic["range"]["start"] == {"line": line, "character": character}


def test_other_documents_reach_the_parser(dist):
    [[diagnostic]] = shown_diagnostics(dist, "#a = #dist.layout<#dist.mesh<[x = 2]>, [Shard(0)]>")
    assert "did you mean 'shard'?" in diagnostic["message"]

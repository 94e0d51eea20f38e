"""`silu server` under the client of `pygls`, and `--watch`."""

import asyncio
import signal

from conftest import HANG_SECONDS, ILL_FORMED, SAFE, UNPROVABLE, UNSAFE
from lsprotocol import types
from pygls.lsp.client import LanguageClient


class Editor:
    def __init__(self, silu):
        self.silu, self.client = silu, LanguageClient("test", "1")
        self.published, self.texts, self.version = asyncio.Queue(), {}, 0
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    def uri(self, name):
        return (self.silu.folder / name).as_uri()

    def type(self, name, text):
        self.version += 1
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(name))
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        else:
            item = types.TextDocumentItem(self.uri(name), "python", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    async def diagnostics(self, name):
        while (params := await self.published.get()).uri != self.uri(name):
            pass
        return list(params.diagnostics)

    async def hover(self, name, line):
        place = types.HoverParams(types.TextDocumentIdentifier(self.uri(name)), types.Position(line, 5))
        found = await self.client.text_document_hover_async(place)
        return found and found.contents.value

    async def fixed_texts(self, name, diagnostic):
        document, context = types.TextDocumentIdentifier(self.uri(name)), types.CodeActionContext([diagnostic])
        texts = []
        for action in await self.client.text_document_code_action_async(
            types.CodeActionParams(document, diagnostic.range, context)
        ):
            [edit], lines = action.edit.changes[self.uri(name)], self.texts[name].split("\n")
            line, column = edit.range.start.line, edit.range.start.character
            lines[line] = lines[line][:column] + edit.new_text + lines[line][column:]
            texts.append("\n".join(lines))
        return texts


def in_editor(session):
    """Makes a test of a coroutine that takes an editor."""

    async def run(silu):
        editor = Editor(silu)
        await editor.client.start_io(str(silu.binary), "server", env=silu.env)
        try:
            await editor.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
            editor.client.initialized(types.InitializedParams())
            await asyncio.wait_for(session(editor), HANG_SECONDS)
        finally:
            await editor.client.shutdown_async(None)
            editor.client.exit(None)
            await editor.client.stop()

    return lambda silu: asyncio.run(run(silu))


@in_editor
async def test_diagnostics_follow_unsaved_text(editor):
    editor.silu.write("my file.py", SAFE)
    editor.type("my file.py", "def f(n: int) -> int:\r\n    return len('😀') + 1 // n\r\n")
    [found] = await editor.diagnostics("my file.py")
    assert (found.code, found.severity, "witness: f(0)" in found.message) == ("division-by-zero", 1, True)
    assert found.range == types.Range(types.Position(1, 23), types.Position(1, 29))
    editor.type("my file.py", ILL_FORMED)
    assert ["syntax error" in it.message for it in await editor.diagnostics("my file.py")] == [True]
    editor.type("my file.py", SAFE)
    assert await editor.diagnostics("my file.py") == []
    assert await editor.hover("my file.py", 0) == "safe: ok — no abort reachable\nassumes that annotations hold"
    assert await editor.hover("my file.py", 1) is None


@in_editor
async def test_unsaved_callee_reaches_its_caller(editor):
    editor.silu.write("lib.py", SAFE)
    editor.type("app.py", "from lib import safe\ndef main() -> int:\n    return safe(3)\n")
    assert await editor.diagnostics("app.py") == []
    editor.type("lib.py", UNSAFE.replace("unsafe", "safe"))
    [found] = await editor.diagnostics("app.py")
    assert (found.range.start.line, found.related_information[0].location.uri) == (1, editor.uri("lib.py"))


@in_editor
async def test_each_quick_fix_removes_the_finding(editor):
    editor.type("f.py", 'def mean(xs: list[int]) -> float:\n\t"""Of all."""\n\treturn sum(xs) / len(xs)  # Plain.\n')
    [found] = await editor.diagnostics("f.py")
    guarded, commented = await editor.fixed_texts("f.py", found)
    assert '"""\n\tif not (len(xs) > 0):\n\t\traise ValueError(' in guarded
    assert commented.endswith("# Plain.  # silu: ignore[division-by-zero]\n")
    for text in (guarded, commented):
        editor.type("f.py", text)
        assert await editor.diagnostics("f.py") == []


@in_editor
async def test_stale_work_is_cancelled(editor):
    editor.silu.write("pyproject.toml", "[tool.silu]\ntimeout = 100000\nunroll = 100000\njobs = 1\n")
    editor.silu.write("f.si")
    editor.type("f.si", UNSAFE + UNPROVABLE)
    assert len(await editor.diagnostics("f.si")) == 1
    editor.type("f.si", SAFE)
    assert await editor.diagnostics("f.si") == []


def test_watch_runs_again_when_an_import_changes_or_a_file_comes(silu):
    silu.write("src/lib.py", SAFE)
    silu.write("src/app/main.py", "from helper import safe\ndef main() -> int:\n    return safe(3)\n")
    silu.write("src/app/helper.py", SAFE)
    with silu.start("verify", "src", "--watch", "--exclude", "helper.py") as process:

        def counts():
            return next(line for line in process.stdout if b"Not checked" in line).decode().partition(" in ")[0]

        try:
            assert counts() == "2 ok"
            silu.write("src/app/helper.py", UNSAFE.replace("unsafe", "safe"))
            assert counts() == "1 ok, 1 possible abort"
            silu.write("src/new.py", SAFE)
            assert counts() == "2 ok, 1 possible abort"
        finally:
            process.terminate()
    assert process.returncode == -signal.SIGTERM

//! `silu server`: a language server on standard input and output.
//!
//! One thread answers the editor, so it never waits for a proof. One document at a time is verified on another.

mod actions;
mod document;
mod presentation;
mod worker;

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use silu::Error;

use self::document::Document;
use self::worker::{Progress, Worker};

/// Verifying starts once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(150);
const WHOLE_TEXT: u8 = 1;

enum Input {
    Editor(Message),
    /// From the worker with this number.
    Worker(u64, Progress),
    Closed,
}

struct Server {
    connection: Connection,
    inputs: Sender<Input>,
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents to verify, in order. The worker has the first.
    waiting: VecDeque<String>,
    worker: Option<Worker>,
    workers_started: u64,
    last_edit: Instant,
    is_shut_down: bool,
}

pub fn run() -> Result<u8, Error> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
        "hoverProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    });
    let about =
        json!({"capabilities": capabilities, "serverInfo": {"name": "silu", "version": env!("CARGO_PKG_VERSION")}});
    let greeted = connection.initialize_start().and_then(|(id, _)| connection.initialize_finish(id, about));
    greeted.map_err(|error| Error::Usage(format!("the editor did not start a session: {error}")))?;

    let ((inputs, queue), messages) = (mpsc::channel(), connection.receiver.clone());
    let forwarder = inputs.clone();
    std::thread::spawn(move || {
        messages.iter().map(Input::Editor).chain([Input::Closed]).try_for_each(|input| forwarder.send(input).ok())
    });
    let (documents, waiting, worker, workers_started, is_shut_down) = Default::default();
    let mut server = Server {
        connection,
        inputs,
        documents,
        waiting,
        worker,
        workers_started,
        last_edit: Instant::now(),
        is_shut_down,
    };
    loop {
        let is_due = server.worker.is_none() && !server.waiting.is_empty();
        match queue.recv_timeout(if is_due { PAUSE.saturating_sub(server.last_edit.elapsed()) } else { Duration::MAX })
        {
            Ok(Input::Editor(Message::Request(request))) => server.answer(request),
            Ok(Input::Editor(Message::Notification(notification))) => _ = server.heed(&notification),
            Ok(Input::Editor(Message::Response(_))) => {}
            Ok(Input::Worker(number, progress)) => server.take(number, progress),
            Err(RecvTimeoutError::Timeout) => server.start_worker(),
            Ok(Input::Closed) | Err(RecvTimeoutError::Disconnected) => break,
        }
        crate::signals::end_if_interrupted();
    }
    let status = u8::from(!server.is_shut_down);
    drop(server);
    silu::internal::stop_child();
    threads.join().map_err(|cause| Error::Usage(format!("the connection to the editor broke: {cause}")))?;
    Ok(status)
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or("");
        let (document, line) =
            (self.documents.get(uri), |position: &Value| Some(position["line"].as_u64()? as usize + 1));
        let response = match method.as_str() {
            _ if self.is_shut_down => {
                Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server is shut down".into())
            }
            "shutdown" => {
                (self.is_shut_down, self.worker, self.waiting) = (true, None, VecDeque::new());
                Response::new_ok(id, ())
            }
            "textDocument/hover" => {
                Response::new_ok(id, document.and_then(|it| presentation::hover(it, line(&params["position"])?)))
            }
            "textDocument/codeAction" => {
                let lines = line(&params["range"]["start"]).zip(line(&params["range"]["end"]));
                let fixes = document.zip(lines).map(|(it, (first, last))| actions::quick_fixes(uri, it, first..=last));
                Response::new_ok(id, fixes.unwrap_or_default())
            }
            _ => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("there is no method '{method}'")),
        };
        self.send(response.into());
    }

    /// Nothing for a notification that is of no concern.
    fn heed(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let (item, uri) = (&params["textDocument"], params["textDocument"]["uri"].as_str()?);
        let version = item["version"].as_i64();
        match method.as_str() {
            "textDocument/didOpen" => {
                let path = crate::uri::to_path(uri)?;
                self.documents.insert(uri.into(), Document::new(path, item["text"].as_str()?, version));
            }
            "textDocument/didChange" => {
                let text = params["contentChanges"].as_array()?.last()?["text"].as_str()?;
                self.documents.get_mut(uri)?.replace(text, version);
            }
            // Settings, the baseline and files that are not open may have changed too.
            "textDocument/didSave" => {}
            "textDocument/didClose" => {
                self.documents.remove(uri)?;
                self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
            }
            _ => return None,
        }
        self.start_over(uri);
        Some(())
    }

    /// Any verdict may rest on the document that changed, which comes first.
    fn start_over(&mut self, changed: &str) {
        (self.worker, self.last_edit) = (None, Instant::now());
        self.documents.values_mut().for_each(Document::doubt);
        let mut uris = Vec::from_iter(self.documents.iter().filter(|it| it.1.is_source()).map(|it| it.0.clone()));
        uris.sort_by_key(|uri| uri != changed);
        self.waiting = uris.into();
    }

    fn start_worker(&mut self) {
        let Some(document) = self.waiting.front().map(|uri| &self.documents[uri]) else { return };
        self.workers_started += 1;
        let (number, inputs) = (self.workers_started, self.inputs.clone());
        let report = move |progress| _ = inputs.send(Input::Worker(number, progress));
        self.worker = Some(Worker::start(document, self.documents.values(), report));
    }

    fn take(&mut self, number: u64, progress: Progress) {
        let is_current = self.worker.is_some() && number == self.workers_started;
        let Some(uri) = self.waiting.front().cloned().filter(|_| is_current) else { return };
        let document = self.documents.get_mut(&uri).expect("only open documents wait");
        match progress {
            Progress::Verified(function) => document.learn(*function),
            Progress::Finished(report) => {
                document.finish(report);
                (self.worker, _) = (None, self.waiting.pop_front());
            }
        }
        let diagnostics = presentation::diagnostics(document);
        let news = Some(json!({"uri": uri, "version": document.version, "diagnostics": diagnostics}));
        // An empty list before the end would say that all is well.
        if (self.worker.is_none() || !diagnostics.is_empty()) && news != document.published {
            document.published.clone_from(&news);
            self.notify("textDocument/publishDiagnostics", news.into());
        }
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// If the editor has gone, its end of the input closes too.
    fn send(&self, message: Message) {
        _ = self.connection.sender.send(message);
    }
}

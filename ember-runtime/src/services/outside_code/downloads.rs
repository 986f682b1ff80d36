//! Fetches outside files, by the broker's rules and at its pace.

use ember_broker::{Order, Queue, Refusal, Request, UncheckedRequest};
use ember_page::OutsideFile;
use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{Context, Finished};
use crate::protocol::{Millis, Note, TaskId};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CodeQuery {
    /// Gives a [`CodeResponse`].
    FetchCode {
        download: u32,
        url: String,
    },
    AbortCode {
        download: u32,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CodeResponse {
    Answered { status: u16, text: String },
    Redirected,
    Unreachable,
}

#[derive(Default)]
pub struct Downloads {
    queue: Queue<u32>,
    by_address: IndexMap<String, Download>,
    last_number: u32,
    /// What has arrived since the queue was last seen empty.
    bytes: u64,
}

#[derive(Default)]
struct Download {
    number: u32,
    task: Option<TaskId>,
    bytes: u64,
    end: Option<Result<String, Text>>,
}

/// The request for `address`, or why there can be none.
pub fn request(address: &str, cx: &Context) -> Result<Request, Text> {
    let checked = cx.network_rules().check(UncheckedRequest::get(address));
    checked.map_err(|refusal| match refusal {
        Refusal::OwnHost(_) | Refusal::LocalName(_) | Refusal::SpecialAddress { .. } => text!(
            "{}. If it means its author's own computer, the author has to publish the file",
            refusal.text()
        ),
        _ => refusal.text(),
    })
}

impl Downloads {
    /// The text at `address` or the reason why not, once that is known. The first call starts the
    /// download, and the call that gets its end is the last.
    pub fn take(&mut self, address: &str, cx: &mut Context) -> Option<Result<String, Text>> {
        if let Some(download) = self.by_address.get(address) {
            download.end.as_ref()?;
            return self.by_address.shift_remove(address)?.end;
        }
        self.last_number += 1;
        let number = self.last_number;
        let orders = request(address, cx)
            .and_then(|it| (self.queue.push(number, it, cx.now())).map_err(|it| it.text()));
        let orders = match orders {
            Ok(orders) => orders,
            Err(reason) => return Some(Err(reason)),
        };
        let download = Download {
            number,
            ..Download::default()
        };
        self.by_address.insert(address.into(), download);
        self.follow(orders, cx);
        None
    }

    pub fn is_idle(&self) -> bool {
        self.queue.deadline().is_none()
    }

    pub fn progress(&self) -> Note {
        let open = self.by_address.values().filter(|it| it.end.is_none());
        Note::Downloading {
            files_left: open.count(),
            kilobytes: (self.bytes / 1000) as usize,
        }
    }

    pub fn received(&mut self, number: u32, bytes: u64, cx: &mut Context) {
        let Some(download) = self.open(number) else {
            return;
        };
        download.bytes += bytes;
        if download.bytes > OutsideFile::MAX_BYTES as u64 {
            cx.query(CodeQuery::AbortCode { download: number });
            return self.end(number, Err(OutsideFile::too_large()), cx);
        }
        self.bytes += bytes;
        let orders = self.queue.received(number, bytes, cx.now());
        self.follow(orders, cx);
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let mut all = self.by_address.values();
        let Some(download) = all.find(|it| it.task == Some(finished.task)) else {
            return;
        };
        let end = finished
            .result
            .and_then(|it| match serde_json::from_value(it) {
                Ok(CodeResponse::Answered { status: 200, text }) => Ok(text),
                Ok(CodeResponse::Answered { status, .. }) => {
                    Err(text!("its site answered with HTTP {}", status))
                }
                Ok(CodeResponse::Redirected) => Err(Refusal::Redirected.text()),
                _ => Err(text!(
                    "its site is unreachable, or does not let other sites read it"
                )),
            });
        self.end(download.number, end, cx);
    }

    pub fn expire(&mut self, cx: &mut Context) {
        let orders = self.queue.expire(cx.now());
        self.follow(orders, cx);
        if self.by_address.is_empty() {
            self.bytes = 0;
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.queue.deadline()
    }

    fn open(&mut self, number: u32) -> Option<&mut Download> {
        (self.by_address.values_mut()).find(|it| it.number == number && it.end.is_none())
    }

    fn end(&mut self, number: u32, end: Result<String, Text>, cx: &mut Context) {
        if let Some(download) = self.open(number) {
            download.end = Some(end);
        }
        let orders = self.queue.finish(number, cx.now());
        self.follow(orders, cx);
    }

    fn follow(&mut self, orders: Vec<Order<u32>>, cx: &mut Context) {
        for order in orders {
            match order {
                Order::Start(download, request) => {
                    let url = request.url().into();
                    let task = cx.query(CodeQuery::FetchCode { download, url });
                    if let Some(download) = self.open(download) {
                        download.task = Some(task);
                    }
                }
                Order::Abort(download, refusal) => {
                    cx.query(CodeQuery::AbortCode { download });
                    self.end(download, Err(refusal.text()), cx);
                }
            }
        }
    }
}

//! A scripted stand-in for a model's server, on loopback. Its replies are no model's.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

pub enum Step {
    Reply(String),
    /// A status, headers and a body.
    Status(u16, &'static str, String),
    /// Holds the connection open, and says nothing.
    Silence,
}

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: Value,
    pub arrived: Instant,
}

impl Request {
    pub fn question(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap()
    }
}

pub struct Endpoint {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

pub fn reply(text: &str) -> Step {
    Step::Reply(text.into())
}

impl Endpoint {
    /// After its script, it gives empty replies.
    pub fn start(script: Vec<Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, mut script) = (endpoint.requests.clone(), script.into_iter());
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                requests.lock().unwrap().push(read(&stream));
                let (status, headers, body) = match script.next().unwrap_or(reply("")) {
                    Step::Reply(text) => {
                        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
                        (200, "", json!({ "choices": [{ "message": { "content": text } }], "usage": usage }).to_string())
                    }
                    Step::Status(status, headers, body) => (status, headers, body),
                    Step::Silence => {
                        silent.push(stream);
                        continue;
                    }
                };
                write!(stream, "HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
            }
        });
        endpoint
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        assert!(reader.read_line(&mut head).unwrap() > 0);
    }
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|it| it.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request {
        head,
        body: serde_json::from_slice(&body).unwrap(),
        arrived: Instant::now(),
    }
}

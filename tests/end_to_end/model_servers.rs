//! What real servers of models do: thinking, cutting prompts, TLS and proxies. All is on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc;

use serde_json::json;

use crate::endpoint::{Endpoint, Step};
use crate::model::{ONLY_SEEDING, OPENS, fenced, is_opened, run};
use crate::workspace::{Workspace, fixtures, succeeded};

fn completion(content: &str, finish_reason: &str, prompt_tokens: u64) -> Step {
    let choice = json!({ "message": { "content": content }, "finish_reason": finish_reason });
    let usage = json!({ "prompt_tokens": prompt_tokens, "completion_tokens": 500 });
    Step::Status(
        200,
        "",
        json!({ "choices": [choice], "usage": usage }).to_string(),
    )
}

#[test]
fn a_model_that_only_thinks_gets_more_room_once_and_is_then_given_up() {
    let thought = || completion("", "length", 100);

    let (answered, endpoint) = run(vec![thought(), fenced(OPENS)], ONLY_SEEDING);
    let (unanswered, thinker) = run((0..9).map(|_| thought()).collect(), "");

    let limits = Vec::from_iter(
        endpoint
            .requests()
            .iter()
            .map(|it| it.body["max_tokens"].clone()),
    );
    assert_eq!(limits, [2500, 10_000]);
    assert!(is_opened(&answered));
    assert_eq!(thinker.requests().len(), 2);
    assert!(
        unanswered.stderr.contains("raise llm.reply_tokens"),
        "{}",
        unanswered.stderr
    );
    assert_eq!(unanswered.class()["llm"]["reply_tokens"], 1000);
}

#[test]
fn a_prompt_that_the_server_cut_without_an_error_is_sent_again_shorter() {
    let script = vec![completion("What class?", "stop", 2048), fenced(OPENS)];

    let (run, endpoint) = run(script, &format!("context_tokens = 1000\n{ONLY_SEEDING}"));

    let lengths = Vec::from_iter(endpoint.requests().iter().map(|it| it.question().len()));
    assert!(
        matches!(lengths[..], [first, second] if second < first),
        "{lengths:?}"
    );
    assert!(is_opened(&run) && run.stderr.contains("OLLAMA_CONTEXT_LENGTH"));
}

/// Starts a SOCKS 5 proxy that leads every name to one port. Gives its address, and the names.
fn socks_proxy(port: u16) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", listener.local_addr().unwrap());
    let (names, asked) = mpsc::channel();
    std::thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            let read = |count: u8| {
                let mut bytes = vec![0; count.into()];
                (&client).read_exact(&mut bytes).map(|()| bytes).unwrap()
            };
            read(read(2)[1]);
            (&client).write_all(&[5, 0]).unwrap();
            names
                .send(String::from_utf8(read(read(5)[4])).unwrap())
                .unwrap();
            read(2);
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                std::thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    (address, asked)
}

/// Only on Linux does `SSL_CERT_FILE` name the certificates to trust.
#[cfg(target_os = "linux")]
#[test]
fn https_goes_through_a_socks_proxy_and_only_to_a_trusted_certificate() {
    let (lab, endpoint) = (
        Workspace::with("lab.Gate"),
        Endpoint::start(vec![fenced(OPENS)]),
    );
    for (name, host) in [("keys", "model.invalid"), ("other", "other.invalid")] {
        let store = format!("-keystore {name}.p12 -storepass secret -alias key");
        for words in [
            format!("-genkeypair -keyalg EC -dname CN={host} -ext SAN=dns:{host} {store}"),
            format!("-exportcert -rfc -file {name}.pem {store}"),
        ] {
            succeeded(lab.tool("keytool").args(words.split(' ')));
        }
    }
    let mut tls = lab
        .tool("java")
        .args([
            "-Djavax.net.ssl.keyStore=keys.p12",
            "-Djavax.net.ssl.keyStorePassword=secret",
        ])
        .arg(fixtures().join("tls/TlsFront.java"))
        .arg(&endpoint.url)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port = BufReader::new(tls.stdout.take().unwrap()).lines().next();
    let (proxy, names) = socks_proxy(port.unwrap().unwrap().parse().unwrap());
    lab.write(
        "testsmith.toml",
        format!("[llm]\nmodel = 'scripted'\n{ONLY_SEEDING}"),
    );
    let generate = |out: &str, trusted: &str, proxy: &str| {
        let mut command = lab.command(
            out,
            "--classpath classes --class lab.Gate --llm --evaluations 500",
        );
        command
            .env_remove("SSL_CERT_DIR")
            .envs([
                ("SSL_CERT_FILE", trusted),
                ("ALL_PROXY", proxy),
                ("NO_PROXY", ""),
            ])
            .env("LLM_BASE_URL", "https://model.invalid/v1");
        command
    };

    let untrusted = lab.finish("a", succeeded(&mut generate("a", "other.pem", &proxy)));
    let requests_before = endpoint.requests().len();
    let trusted = lab.finish("b", succeeded(&mut generate("b", "keys.pem", &proxy)));
    let unusable = generate("c", "keys.pem", "gopher://127.0.0.1")
        .output()
        .unwrap();
    tls.wait().unwrap();

    assert!(
        untrusted.stderr.contains("certificate"),
        "{}",
        untrusted.stderr
    );
    assert_eq!(requests_before, 0);
    assert!(is_opened(&trusted), "{}", trusted.stderr);
    assert_eq!(Vec::from_iter(names.try_iter()), ["model.invalid"; 2]);
    assert_eq!(unusable.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&unusable.stderr).contains("ALL_PROXY is not"));
}

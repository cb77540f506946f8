//! The JVM inside a worker, and the two JNI calls to `testsmith.agent.Agent`.

use std::fs::File;
use std::io::BufReader;
use std::slice;

use jni::objects::{JByteBuffer, JClass, JObject, JStaticMethodID, JString, JThrowable};
use jni::signature::ReturnType;
use jni::{Env, InitArgsBuilder, JValue, JavaVM, jni_sig, jni_str};

use super::launch::Setup;
use crate::runner::sandbox::marker::{self, Marker};
use crate::runner::workers::channel::{self, FrameKind};

/// Room for the local references that one request makes.
const LOCAL_REFERENCES: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
    #[error("the controller has gone: {0}")]
    Pipe(#[from] std::io::Error),
    #[error("its answer does not fit the buffer that holds it")]
    BadAnswer,
}

pub(super) fn create(setup: &Setup) -> Result<JavaVM, String> {
    let arguments = setup
        .options
        .iter()
        .fold(InitArgsBuilder::new(), |builder, option| {
            builder.option(option.as_str())
        })
        .build()
        .map_err(|error| error.to_string())?;
    JavaVM::with_libjvm(arguments, || Ok(&setup.libjvm)).map_err(|error| {
        match std::error::Error::source(&error) {
            Some(cause) => format!("{error}: {cause}"),
            None => error.to_string(),
        }
    })
}

/// Starts the agent, then answers requests until the controller closes the pipe.
pub(super) fn serve_requests(
    jvm: &JavaVM,
    marker: &Marker,
    requests: &File,
    answers: &File,
) -> Result<(), Fault> {
    jvm.attach_current_thread(|env| {
        let (agent, serve) = match start(env, marker) {
            Ok(started) => started,
            Err(fault) => return report(env, &fault, answers),
        };
        channel::send(answers, FrameKind::Ready, &[])?;

        let mut requests = BufReader::with_capacity(1 << 16, requests);
        let mut request = Vec::with_capacity(1 << 16);
        while channel::receive(&mut requests, &mut request).is_ok() {
            env.with_local_frame(LOCAL_REFERENCES, |env| {
                answer(env, &agent, serve, &mut request, answers)
                    .or_else(|fault| report(env, &fault, answers))
            })?;
        }
        Ok(())
    })
}

fn start<'local>(
    env: &mut Env<'local>,
    marker: &Marker,
) -> Result<(JClass<'local>, JStaticMethodID), Fault> {
    let agent = env.find_class(jni_str!("testsmith/agent/Agent"))?;
    // SAFETY: the marker stays mapped until the process exits.
    let shared = unsafe { env.new_direct_byte_buffer(marker.address(), marker::SIZE) }?;
    env.call_static_method(
        &agent,
        jni_str!("start"),
        jni_sig!("(Ljava/nio/ByteBuffer;)V"),
        &[JValue::Object(&shared)],
    )?;
    let serve = env.get_static_method_id(
        &agent,
        jni_str!("serve"),
        jni_sig!("(Ljava/nio/ByteBuffer;)Ljava/nio/ByteBuffer;"),
    )?;
    Ok((agent, serve))
}

fn answer(
    env: &mut Env,
    agent: &JClass,
    serve: JStaticMethodID,
    request: &mut [u8],
    answers: &File,
) -> Result<(), Fault> {
    // SAFETY: the agent uses the request only during the call, and `serve` has this signature.
    let result = unsafe {
        let request = env.new_direct_byte_buffer(request.as_mut_ptr(), request.len())?;
        let arguments = [JValue::Object(&request).as_jni()];
        env.call_static_method_unchecked(agent, serve, ReturnType::Object, &arguments)?
            .l()?
    };
    // SAFETY: `serve` is declared to return a ByteBuffer.
    let result = unsafe { JByteBuffer::from_raw(env, result.into_raw()) };
    let address = env.get_direct_buffer_address(&result)?;
    let capacity = env.get_direct_buffer_capacity(&result)?;
    // SAFETY: the local reference keeps the buffer alive, and the agent is done writing it.
    let bytes = unsafe { slice::from_raw_parts(address, capacity) };
    let (length, rest) = bytes.split_first_chunk().ok_or(Fault::BadAnswer)?;
    let answer = rest
        .get(..u32::from_le_bytes(*length) as usize)
        .ok_or(Fault::BadAnswer)?;
    Ok(channel::send(answers, FrameKind::Data, answer)?)
}

/// Sends the stack trace of the pending exception, or else `fault`.
fn report(env: &mut Env, fault: &Fault, answers: &File) -> Result<(), Fault> {
    let thrown = env.exception_occurred();
    env.exception_clear();
    let trace = thrown.and_then(|thrown| stack_trace(env, &thrown).ok());
    env.exception_clear();
    let message = trace.unwrap_or_else(|| fault.to_string());
    Ok(channel::send(
        answers,
        FrameKind::Fault,
        message.as_bytes(),
    )?)
}

fn stack_trace(env: &mut Env, thrown: &JThrowable) -> jni::errors::Result<String> {
    let text = env.new_object(jni_str!("java/io/StringWriter"), jni_sig!("()V"), &[])?;
    let printer = env.new_object(
        jni_str!("java/io/PrintWriter"),
        jni_sig!("(Ljava/io/Writer;)V"),
        &[JValue::Object(&text)],
    )?;
    env.call_method(
        thrown,
        jni_str!("printStackTrace"),
        jni_sig!("(Ljava/io/PrintWriter;)V"),
        &[JValue::Object(&printer)],
    )?;
    let trace: JObject = env
        .call_method(
            &text,
            jni_str!("toString"),
            jni_sig!("()Ljava/lang/String;"),
            &[],
        )?
        .l()?;
    env.cast_local::<JString>(trace)?.try_to_string(env)
}

//! Times the crate oxirush-ngap, by the protocol of bench/internal/peer.

mod codec;

use std::hint::black_box;
use std::time::{Duration, Instant};

use oxirush_ngap::ngap::NGAPPDU;

use codec::{Decoded, Result};

/// A batch of passes lasts so long that reading the clock after it costs nothing.
const BATCH_LENGTH: Duration = Duration::from_micros(100);

fn main() -> Result<()> {
    for request in std::io::stdin().lines() {
        match answer(&request?) {
            Ok(answer) => println!("{answer}"),
            Err(error) => println!("error {}", error.to_string().replace('\n', " ")),
        }
    }
    Ok(())
}

fn answer(request: &str) -> Result<String> {
    let words: Vec<&str> = request.split(' ').collect();
    let [operation, length, messages @ ..] = words.as_slice() else {
        return Err("not a request".into());
    };
    let length = Duration::from_nanos(length.parse()?);
    let mut inputs = Vec::new();
    for [_module, _type_name, digits] in messages.as_chunks().0 {
        inputs.push(hex::decode(digits)?);
    }
    let mut pdus = Vec::new();
    for octets in &inputs {
        pdus.push(NGAPPDU::decode_borrowed(octets)?);
    }
    let decoded = pdus.iter().map(Decoded::new).collect::<Result<Vec<_>>>()?;

    let mut buffer = Vec::new();
    let (passes, took) = match *operation {
        "decode" => sample(length, || inputs.iter().try_for_each(|octets| codec::decode(black_box(octets))))?,
        "encode" => sample(length, || decoded.iter().try_for_each(|message| message.encode(black_box(&mut buffer))))?,
        _ => return Err(format!("there is no operation {operation}").into()),
    };

    let mut encodings = Vec::new();
    for message in &decoded {
        message.encode(&mut buffer)?;
        encodings.push(hex::encode(&buffer));
    }
    Ok(format!("{passes} {} {}", took.as_nanos(), encodings.join(",")))
}

/// Warms up, and then repeats a pass for at least so long. Returns how often, and how long that took.
fn sample(length: Duration, mut pass: impl FnMut() -> Result<()>) -> Result<(u64, Duration)> {
    let mut run = |passes: u64| (0..passes).try_for_each(|_| pass());
    let mut batch = 1;
    loop {
        let start = Instant::now();
        run(batch)?;
        if start.elapsed() >= BATCH_LENGTH {
            break;
        }
        batch *= 2;
    }
    let start = Instant::now();
    let mut passes = 0;
    loop {
        run(batch)?;
        passes += batch;
        let took = start.elapsed();
        if took >= length {
            return Ok((passes, took));
        }
    }
}

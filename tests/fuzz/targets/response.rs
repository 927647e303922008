#![no_main]

use prompt_core::Api;
use prompt_provider::response::{Completion, Decoder, Error};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for api in Api::ALL.iter().copied() {
        let decode = |size: usize| {
            let mut decoder = Decoder::new(api);
            bytes.chunks(size).for_each(|chunk| drop(decoder.push(chunk)));
            decoder.finish()
        };
        assert_eq!(decode(usize::MAX), decode(3));
        let text = String::from_utf8_lossy(bytes);
        drop((Completion::from_json(api, &text), Error::from_status(429, &text)));
    }
});

//! Telling which legacy encoding a text is in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding};

/// Follows a BOM, or else guesses. A few Korean syllables are too few for statistics, so bytes that
/// are nothing but common Hangul in CP949 are taken as that.
pub(crate) fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    let high: Vec<u8> = bytes.iter().copied().filter(|byte| !byte.is_ascii()).collect();
    let is_hangul = |pair: &[u8]| matches!(pair, [0xB0..=0xC8, 0xA1..=0xFE]);
    if str::from_utf8(bytes).is_err()
        && high.chunks(2).all(is_hangul)
        && EUC_KR.decode_without_bom_handling_and_without_replacement(bytes).is_some()
    {
        return EUC_KR;
    }
    detect_encoding(bytes)
}

/// Returns the likeliest encoding of bytes that have no BOM.
pub(crate) fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// Decodes UTF-8, or else the legacy encoding that the bytes seem to be in.
pub(crate) fn decode_any(bytes: &[u8]) -> String {
    let legacy = |_| guess_encoding(bytes).decode(bytes).0.into_owned();
    str::from_utf8(bytes).map_or_else(legacy, str::to_owned)
}

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::deeds::{KINDS, check_frames_and_prompt, check_nothing_happens_ungranted};

fn deeds() -> impl Strategy<Value = Vec<(u8, usize)>> {
    prop::collection::vec((0..KINDS, 0..200usize), 1..120)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), cases: 128, failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_app_has_one_frame_and_nothing_outlives_its_message(deeds in deeds()) {
        check_frames_and_prompt(&deeds);
    }

    #[test]
    fn nothing_reaches_the_host_without_an_allow(deeds in deeds()) {
        check_nothing_happens_ungranted(&deeds, &[]);
    }
}

use super::*;
use crate::engine::ops::testing::{assert_close, random, with_twins};

const SHAPE: CacheShape = CacheShape { layers: 2, heads: 2, head_size: 22 };
const HEADS: usize = 6;
const LENGTH: usize = 53;

/// The queries, keys and values of a sequence. All begin with the same 21 tokens.
fn tokens(name: &str) -> [Tensor; 3] {
    [("q", HEADS), ("k", SHAPE.heads), ("v", SHAPE.heads)].map(|(part, heads)| {
        let rows =
            |name: &str, rows| random(&format!("{name}{part}"), &[rows, heads * SHAPE.head_size]);
        Tensor::cat(&[rows("shared", 21), rows(name, LENGTH - 21)], 0).unwrap()
    })
}

fn attention(is_biased: bool, precision: Precision) -> Attention {
    let relative_bias = is_biased.then(|| random("bias", &[HEADS, 21]));
    let usual = Attention::new(HEADS, HEADS, precision);
    Attention { key_heads: SHAPE.heads, scale: 0.7, causal: true, relative_bias, ..usual }
}

type Reading<'a> = (&'a [Tensor; 3], &'a Places, Range<usize>);

fn read(
    cache: &mut Cache,
    (attention, window): (&Attention, Option<usize>),
    readings: &[Reading],
) -> Tensor {
    let joined = |part: usize| {
        let rows =
            readings.iter().map(|(own, _, at)| own[part].narrow(0, at.start, at.len()).unwrap());
        Tensor::cat(&Vec::from_iter(rows), 0).unwrap()
    };
    let step = cache.begin(readings.iter().map(|(_, places, at)| (*places, at.clone())).collect());
    cache.attend((&step.unwrap(), 1), attention, window, [0, 1, 2].map(joined).each_ref()).unwrap()
}

/// The rows from 21 on of the sequence "own", read in one step.
fn alone(mut cache: Cache, how: (&Attention, Option<usize>)) -> Tensor {
    let mut places = Places::default();
    cache.resize(&mut places, LENGTH);
    read(&mut cache, how, &[(&tokens("own"), &places, 0..LENGTH)])
        .narrow(0, 21, LENGTH - 21)
        .unwrap()
}

/// The same, with a shared beginning, in steps of any size, with guesses that are taken back.
fn in_company(mut cache: Cache, how: (&Attention, Option<usize>)) -> Tensor {
    let (own, other, mut theirs) = (tokens("own"), tokens("other"), Places::default());
    cache.resize(&mut theirs, 40);
    let mut places = cache.share(&theirs, 21);
    cache.resize(&mut places, 23);
    let first = read(&mut cache, how, &[(&other, &theirs, 0..40), (&own, &places, 21..23)]);
    let mut rows = vec![first.narrow(0, 40, 2).unwrap()];
    cache.resize(&mut theirs, 0);
    for positions in [23..24, 24..25, 25..50, 50..LENGTH] {
        cache.resize(&mut places, positions.start + 3);
        read(&mut cache, how, &[(&other, &places, positions.start..positions.start + 3)]);
        cache.resize(&mut places, positions.end);
        rows.push(read(&mut cache, how, &[(&own, &places, positions)]));
    }
    cache.resize(&mut places, 0);
    assert_eq!(cache.bytes_in_use(), 0);
    Tensor::cat(&rows, 0).unwrap()
}

#[test]
fn a_row_is_the_same_to_the_bit_however_it_is_read_and_equals_its_twin() -> Result<()> {
    let pages = |precision| Cache::new(SHAPE, precision, &Device::Cpu);
    let twin = |precision| with_twins(|| pages(precision));
    for (is_biased, window) in [(false, None), (true, None), (false, Some(19))] {
        let expected = alone(twin(Precision::F32), (&attention(is_biased, Precision::F32), window));
        for (precision, tolerances) in
            [(Precision::F32, [1e-5; 2]), (Precision::Bf16, [1e-4, 2e-2])]
        {
            let how = (&attention(is_biased, precision), window);
            let found = in_company(pages(precision), how);
            assert_eq!(found.to_vec2::<f32>()?, alone(pages(precision), how).to_vec2::<f32>()?);
            assert_close(&found, &expected, tolerances[0]);
            assert_close(&in_company(twin(precision), how), &expected, tolerances[1]);
        }
    }
    Ok(())
}

use moorline_scoring::Top;
use moorline_scoring::vector::{Kernel, Probe, Rows, Sketches, quantize};

/// Unit vectors in a narrow cone, as many models give.
fn vectors(count: usize, dimensions: usize) -> (Vec<Vec<f32>>, Vec<u8>) {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut rows = Vec::new();
    let mut next = |_| {
        let vector: Vec<f32> = (0..dimensions).map(|_| rng.f32() + 0.1).collect();
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        let vector: Vec<f32> = vector.iter().map(|value| value / length).collect();
        quantize(&vector, &mut rows);
        vector
    };
    ((0..count).map(&mut next).collect(), rows)
}

fn best(scores: impl IntoIterator<Item = f32>, count: usize) -> Vec<usize> {
    let mut top = Top::new(count);
    for (at, score) in scores.into_iter().enumerate() {
        top.offer(at, score);
    }
    top.into_sorted().into_iter().map(|(at, _)| at).collect()
}

#[test]
fn every_kernel_agrees_with_floating_point() {
    for dimensions in [1, 7, 33, 384, 1000] {
        let (vectors, rows) = vectors(20, dimensions);
        for kernel in Kernel::available() {
            let probe = Probe::with_kernel(vectors[0].clone(), kernel);
            assert_eq!(probe.cosines(&rows).count(), 20);
            for (cosine, vector) in probe.cosines(&rows).zip(&vectors) {
                let exact: f32 = vector.iter().zip(&vectors[0]).map(|(a, b)| a * b).sum();
                assert!(
                    (cosine - exact).abs() < 0.004,
                    "{kernel:?} at {dimensions}: {cosine} {exact}"
                );
            }
        }
    }
}

#[test]
fn sketches_keep_the_nearest_in_their_shortlist() {
    let (vectors, rows) = vectors(1000, 200);
    let mut bytes = Vec::new();
    Sketches::new(Rows::new(&rows, 200)).write(&mut bytes);
    assert!(Sketches::read(&bytes[1..], 1000, 200).is_none());
    let sketches = Sketches::read(&bytes, 1000, 200).unwrap();
    for kernel in Kernel::available() {
        let probe = Probe::with_kernel(vectors[5].clone(), kernel);
        let mut estimates = Vec::new();
        sketches.estimate(&probe, &mut estimates);
        let shortlist = best(estimates, 200);
        assert_eq!(shortlist[0], 5);
        assert!(
            best(probe.cosines(&rows), 10).iter().all(|at| shortlist.contains(at)),
            "{kernel:?}"
        );
    }
}

#[test]
fn one_huge_component_does_not_blur_the_others() {
    let (mut vectors, _) = vectors(50, 384);
    let mut rows = Vec::new();
    for vector in &mut vectors {
        *vector = vector.iter().map(|value| value * 0.6).collect();
        vector[7] = -0.8;
        quantize(vector, &mut rows);
    }
    for (restored, vector) in Rows::new(&rows, 384).vectors().zip(&vectors) {
        assert!(restored.iter().zip(vector).all(|(a, b)| (a - b).abs() < 0.0003));
    }
}

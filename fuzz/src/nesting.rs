//! Deep and long code, which mutation alone seldom reaches.

use crate::code::Sources;

/// That of the threads which index.
const STACK_BYTES: usize = 2 << 20;

/// Repeats a piece of a project, with the brackets that close it, and reads the result. The first
/// three bytes choose the piece. A walk that doubles at each level shows as a timeout, and
/// unbounded recursion as a stack overflow.
pub fn nesting(input: &[u8]) {
    let Some(([high, low, length], project)) = input.split_first_chunk() else { return };
    let is_word = |at: usize| project[at].is_ascii_alphanumeric();
    let cuts: Vec<_> = (1..project.len()).filter(|&at| !is_word(at) || !is_word(at - 1)).collect();
    let Some(first) = usize::from(u16::from_be_bytes([*high, *low])).checked_rem(cuts.len()) else {
        return;
    };
    let Some(&end) = cuts.get(first + 1 + usize::from(length % 24)) else { return };
    let (before, piece, after) = (&project[..end], &project[cuts[first]..end], &project[end..]);
    let (inside, rest) = after.split_at(end_of_group(after));
    let closers = closers(piece);
    let read = || {
        for times in [1, 40, 600] {
            let deep =
                [before, &piece.repeat(times), inside, &closers.repeat(times), rest].concat();
            let sources = Sources::read(&deep);
            if !sources.are_well_formed() {
                break;
            }
            sources.resolve();
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read).unwrap();
    });
}

fn closer(opener: u8) -> Option<u8> {
    b"([{<".iter().position(|it| *it == opener).map(|at| b")]}>"[at])
}

/// What closes the brackets that `piece` leaves open.
fn closers(piece: &[u8]) -> Vec<u8> {
    let mut awaited = Vec::new();
    for &byte in piece {
        awaited.pop_if(|closer| *closer == byte);
        awaited.extend(closer(byte));
    }
    awaited.reverse();
    awaited
}

/// Where `text` first closes a bracket that it did not open.
fn end_of_group(text: &[u8]) -> usize {
    let mut awaited = Vec::new();
    let ends_group = |&byte: &u8| {
        awaited.extend(closer(byte));
        b")]}>".contains(&byte) && awaited.pop().is_none()
    };
    text.iter().position(ends_group).unwrap_or(text.len())
}

//! Asks a `SetupQuestion` in the terminal.

use std::io::{self, IsTerminal};

use gilded_void_core::history::SetupQuestion;

use super::note;

/// Whether a person can read a question and type the answer.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && is_in_foreground()
}

/// A background job that reads its terminal is suspended.
pub fn is_in_foreground() -> bool {
    #[cfg(unix)]
    #[expect(unsafe_code)]
    // SAFETY: neither call takes a pointer or changes anything.
    return unsafe { libc::tcgetpgrp(libc::STDIN_FILENO) == libc::getpgrp() };
    #[cfg(not(unix))]
    true
}

/// The answer is read on another thread, so that Ctrl-C still stops the run.
pub fn ask(SetupQuestion { text, options, answer, .. }: SetupQuestion) {
    note(&format!("\n{text}"));
    for (number, option) in (1..).zip(&options) {
        note(&format!("  {number}. {}\n     {}", option.label, option.detail));
    }
    let instruction = format!("Type a number from 1 to {}, or press Enter for 1.", options.len());
    note(&instruction);
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let number = if line.trim().is_empty() { Ok(1) } else { line.trim().parse::<usize>() };
            match number.ok().filter(|number| (1..=options.len()).contains(number)) {
                Some(number) => return answer.send(number - 1).unwrap_or_default(),
                None => note(&instruction),
            }
        }
    });
}

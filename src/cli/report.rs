//! Implements `report`, for studies and arenas.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gilded_void_study::{arena, report};
use gilded_void_text::figure;

use super::note;

pub fn report(studies: &[PathBuf], out: &Path) -> anyhow::Result<()> {
    if studies.iter().any(|study| arena::is_in(study)) {
        return super::arena::report(studies, out);
    }
    let (report, mut stdout) = (report::write(studies, out)?, io::stdout().lock());
    report.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    let tested = report.further.iter().filter(|hypothesis| hypothesis.test.n > 0);
    for hypothesis in
        report.hypotheses.iter().chain(tested).chain(report.probes.iter().flat_map(|it| &it.hypotheses))
    {
        let (effect, n) = (figure(hypothesis.test.effect, 3), hypothesis.test.n);
        // A conclusion that overflows its column needs a mark between it and the claim.
        let mark = if hypothesis.conclusion.len() > 13 { ":" } else { "" };
        writeln!(
            stdout,
            "{:<13}{mark} {} (effect {effect}, n = {n})",
            hypothesis.conclusion, hypothesis.claim
        )?;
    }
    Ok(writeln!(stdout, "The report is {}.", out.join(report::PAGE).display())?)
}

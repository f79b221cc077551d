//! Work that goes on beside the years. Each job is a function of the log and is due in a fixed
//! year, which waits only if it is late, so neither timing nor a restart changes a history.

use tokio::task::JoinHandle;

pub struct Errands<Job, Outcome>(Vec<Errand<Job, Outcome>>);

struct Errand<Job, Outcome> {
    job: Job,
    task: JoinHandle<anyhow::Result<Outcome>>,
}

impl<Job, Outcome> Default for Errands<Job, Outcome> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Job: Clone + PartialEq, Outcome: Send + 'static> Errands<Job, Outcome> {
    /// Starts those of `jobs` that are not running, and drops every other.
    pub fn keep_to<Work>(&mut self, jobs: impl Iterator<Item = Job>, work: impl Fn(Job) -> Work)
    where
        Work: Future<Output = anyhow::Result<Outcome>> + Send + 'static,
    {
        let mut running = std::mem::take(&mut self.0);
        for job in jobs {
            let started = running.extract_if(.., |errand| errand.job == job).next();
            self.0.push(started.unwrap_or_else(|| Errand { task: tokio::spawn(work(job.clone())), job }));
        }
    }

    /// The outcomes of the jobs that are due. `on_wait` is called before waiting for a late one.
    pub async fn collect(
        &mut self,
        is_due: impl Fn(&Job) -> bool,
        on_wait: impl Fn(),
    ) -> anyhow::Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for mut errand in self.0.extract_if(.., |errand| is_due(&errand.job)).collect::<Vec<_>>() {
            if !errand.task.is_finished() {
                on_wait();
            }
            outcomes.push((&mut errand.task).await??);
        }
        Ok(outcomes)
    }
}

impl<Job, Outcome> Drop for Errand<Job, Outcome> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

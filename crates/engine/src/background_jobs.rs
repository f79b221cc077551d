//! Runs jobs in the background while the years go on. Each job depends only on the log and is due in a fixed
//! year, which waits for it if it is late. So neither timing nor a restart changes a history.

use tokio::task::JoinHandle;

pub struct BackgroundJobs<Job, Outcome>(Vec<RunningJob<Job, Outcome>>);

struct RunningJob<Job, Outcome> {
    job: Job,
    task: JoinHandle<anyhow::Result<Outcome>>,
}

impl<Job, Outcome> Default for BackgroundJobs<Job, Outcome> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Job: Clone + PartialEq, Outcome: Send + 'static> BackgroundJobs<Job, Outcome> {
    /// Starts those of `jobs` that are not yet running, and cancels any running job that is not among them.
    pub fn sync_with<Work>(&mut self, jobs: impl Iterator<Item = Job>, work: impl Fn(Job) -> Work)
    where
        Work: Future<Output = anyhow::Result<Outcome>> + Send + 'static,
    {
        let mut running = std::mem::take(&mut self.0);
        for job in jobs {
            let started = running.extract_if(.., |entry| entry.job == job).next();
            self.0.push(started.unwrap_or_else(|| RunningJob { task: tokio::spawn(work(job.clone())), job }));
        }
    }

    /// The outcomes of the jobs that are due. `on_wait` is called before waiting for a late one.
    pub async fn collect(
        &mut self,
        is_due: impl Fn(&Job) -> bool,
        on_wait: impl Fn(),
    ) -> anyhow::Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for mut entry in self.0.extract_if(.., |entry| is_due(&entry.job)).collect::<Vec<_>>() {
            if !entry.task.is_finished() {
                on_wait();
            }
            outcomes.push((&mut entry.task).await??);
        }
        Ok(outcomes)
    }
}

impl<Job, Outcome> Drop for RunningJob<Job, Outcome> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

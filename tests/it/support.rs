//! A world in a temporary folder, and ways to run it and read it back.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const SMALL_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// A scenario whose one realm prays in its first year.
pub const FRAIL: &str = "[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\n[birth]\nstability = 0.16\n[order]\nbrittleness = 0.09";

/// A deep ruler and a plain one, whose goals wait for a verdict however slow the test is.
pub const PATIENT: &str = "[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\nmind = 'deep'\n\
    [[realms]]\nname = 'Sorreth'\ncreed = 'Be kind to all.'\n[deep]\ngoal_years = 1000";

pub type Row = BTreeMap<String, String>;

pub struct World {
    folder: TempDir,
    pub path: PathBuf,
}

impl World {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("gilded void é ").unwrap();
        Self { path: folder.path().join("world.db"), folder }
    }

    /// A world that some command made in another's folder.
    pub fn at(path: PathBuf) -> Self {
        let mut world = Self::new();
        world.path = path;
        world
    }

    pub fn scripted(script: &str, seed: u64, until: u32) -> Self {
        let world = Self::new();
        world.ok(&format!("run --backend scripted --model {script} --seed {seed} --until {until}"));
        world
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.beside(name).parent().unwrap()).unwrap();
        std::fs::write(self.beside(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.beside(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The data of the report in a study's folder.
    pub fn report(&self, study: &str) -> Value {
        self.read_json(&format!("{study}/report.json"))
    }

    /// The binary on this world, from its folder. `args` are split at spaces. A `run` that would
    /// draw its own seed is given one, so that no test passes or fails by the luck of a harvest.
    pub fn command(&self, args: &str) -> Command {
        let draws_a_seed = (!self.path.exists() || args.contains("--reset")) && !args.contains("--seed");
        let args = match args.strip_prefix("run") {
            Some(options) if draws_a_seed => format!("run --seed 1{options}"),
            _ => args.to_owned(),
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_gilded-void"));
        command.current_dir(self.folder.path()).arg("--world").arg(&self.path).args(args.split_whitespace());
        command
            .env_remove("OPENAI_API_KEY")
            .env_remove("TELEGRAM_TOKEN")
            .env_remove("TELEGRAM_ADMIN_ID")
            .env_remove("TELEGRAM_API_URL")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            // With no folder known for pictures and videos, they are saved beside the world.
            .env("XDG_CONFIG_HOME", self.folder.path())
            // No test starts a server unless it says so.
            .env("OLLAMA_PROGRAM", self.beside("absent"))
            .env("LLAMA_SERVER_PROGRAM", self.beside("absent"))
            .env("OLLAMA_HOST", format!("127.0.0.1:{}", crate::mock::closed_port()));
        command
    }

    /// Returns standard output.
    pub fn ok(&self, args: &str) -> String {
        succeeds(&mut self.command(args))
    }

    /// Returns standard error.
    pub fn fails(&self, args: &str, status: i32) -> String {
        fails(&mut self.command(args), status)
    }

    pub fn decree(&self, to: &str, text: &str) -> String {
        succeeds(self.command(&format!("decree --to {to} --")).arg(text))
    }

    pub fn say(&self, to: &str, text: &str) -> String {
        succeeds(self.command(&format!("say --to {to} --")).arg(text))
    }

    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }

    /// Starts a command in the background, with its standard error in [`Self::log`].
    pub fn spawn(&self, command: &mut Command) -> Running {
        Running(
            command
                .stdout(File::create(self.beside("stdout")).unwrap())
                .stderr(File::create(self.beside("stderr")).unwrap())
                .spawn()
                .unwrap(),
        )
    }

    /// Runs a command that must succeed, and returns standard error.
    pub fn notices(&self, args: &str) -> String {
        self.spawn(&mut self.command(args)).succeeds();
        self.log()
    }

    pub fn log(&self) -> String {
        self.read("stderr")
    }

    pub fn rows(&self) -> Vec<Row> {
        csv::Reader::from_reader(self.ok("export --format csv").as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// Empty before the world is founded.
    pub fn events(&self) -> Vec<Value> {
        let output = self.command("export --format jsonl").output().unwrap();
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn years(&self) -> Vec<Value> {
        self.events().into_iter().filter(|event| event["kind"] == "year").collect()
    }

    /// The whole log, less the one thing in it that depends on the clock.
    pub fn history(&self) -> Vec<Value> {
        fn without_latency(value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    fields.remove("latency_ms");
                    fields.values_mut().for_each(without_latency);
                }
                Value::Array(items) => items.iter_mut().for_each(without_latency),
                _ => {}
            }
        }
        let mut events = self.events();
        events.iter_mut().for_each(without_latency);
        events
    }
}

/// The folder is about to go, and what the program said there explains most failures.
impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Ok(log) = std::fs::read_to_string(self.beside("stderr"))
        {
            eprintln!("The program's standard error:\n{log}");
        }
    }
}

/// A process that is killed outright when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    pub fn succeeds(&mut self) {
        wait_until("the process ends", || self.0.try_wait().unwrap().is_some());
        let status = self.0.wait().unwrap();
        assert!(status.success(), "the process ended with {status}");
    }

    pub fn press_ctrl_c(&self) {
        signal(self.0.id(), "INT");
    }

    pub fn interrupt(&mut self) {
        self.press_ctrl_c();
        self.succeeds();
    }
}

pub fn signal(process: u32, name: &str) {
    succeeds(Command::new("kill").args([format!("-{name}"), process.to_string()]));
}

pub fn is_root() -> bool {
    succeeds(Command::new("id").arg("-u")).trim() == "0"
}

pub fn required_env(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| {
        panic!("{variable} is not set; run the tests with tests/run, which starts the servers")
    })
}

fn run(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| {
        panic!("cannot start {command:?} ({error}); tests/run installs what the tests need")
    })
}

pub fn succeeds(command: &mut Command) -> String {
    String::from_utf8(bytes_from(command)).unwrap()
}

pub fn bytes_from(command: &mut Command) -> Vec<u8> {
    let output = run(command);
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn fails(command: &mut Command, status: i32) -> String {
    let output = run(command);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(status) && !said.contains("panicked"),
        "{command:?}: {:?}, {said}",
        output.status
    );
    said
}

/// The limit only ends a test that would hang; nothing is asserted about speed.
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn prompt(year: &Value, realm: usize) -> &str {
    year["realms"][realm]["decision"]["provenance"]["prompt"].as_str().unwrap()
}

#[track_caller]
pub fn assert_says(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "`{part}` is not in: {said}");
    }
}

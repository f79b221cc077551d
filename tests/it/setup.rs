//! Tests `doctor`, completions, and settings as editors save them.

use serde_json::json;

use crate::mock::{Mock, closed_port, respond};
use crate::support::{World, assert_says, prompt, succeeds};

/// The ways in which an editor may save a text.
fn encodings(text: &str) -> [Vec<u8>; 5] {
    let windows = text.replace('\n', " \r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    [
        text.into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&windows, u16::to_le_bytes),
    ]
}

#[test]
fn a_scenario_a_template_and_dot_env_give_one_history_however_they_were_saved() {
    let model = Mock::healthy();
    let files = [
        encodings("[[realms]]\nname = “Zoë”\ncreed = 'Be kind to all.'\n"),
        encodings("The comet is\nvery near.\n"),
        encodings(&format!("# mine\nOLLAMA_HOST = \"127.0.0.1:{}\"\n", model.port)),
    ];
    let histories = (0..5).map(|encoding| {
        let (world, suffix) = (World::new(), if encoding == 1 { ".txt" } else { "" });
        for (name, file) in
            ["my île.toml".into(), format!("my prompts/situation.jinja{suffix}"), format!(".env{suffix}")]
                .iter()
                .zip(&files)
        {
            world.write(name, &file[encoding]);
        }
        let mut run = world.command("run --seed 1 --until 1 --backend ollama --model mock");
        succeeds(
            run.args(["--scenario", "my île.toml", "--prompts", "my prompts"]).env_remove("OLLAMA_HOST"),
        );
        world.history()
    });
    let histories: Vec<_> = histories.collect();
    assert_says(prompt(&histories[0][2], 0), &["ruler of Zoë", "The comet is very near."]);
    assert!(histories.iter().all(|history| *history == histories[0]));
}

#[test]
fn a_mistyped_name_is_answered_with_the_right_one() {
    let world = World::new();
    world.write("mine.toml.txt", "");
    world.write("keys.toml", "[deep]\ndeeds_onyl = false");
    world.write("huge.toml", "#".repeat(300_000));
    world.write("ansi.toml", b"# Zo\xEB");
    world.write("mine/actions.toml", "");
    for (args, expected) in [
        ("--scenario dustbwl", "mean `dustbowl`"),
        ("--scenario mine.toml", "mean `mine.toml.txt`"),
        ("--scenario keys.toml", "mean `deeds_only`"),
        ("--scenario huge.toml", "over 256 KiB"),
        ("--scenario ansi.toml", "Save it as UTF-8"),
        ("--prompts mine", "mean `action.toml`"),
        ("--backend scripted --model tyrnt", "mean `tyrant`"),
    ] {
        assert_says(&world.fails(&format!("run {args}"), 1), &[expected]);
    }
    world.write(".env", "OPENAI_APIKEY=hunter2");
    world.write("late/dread.jinja", "You dream of {{ cuase }}.");
    world.write("late/dread.jinja.bak", "");
    world.spawn(&mut world.command("run --prompts late --until 0")).succeeds();
    assert_says(&world.log(), &["mean OPENAI_API_KEY", "dread.jinja uses `cuase`", "mean `cause`"]);
    assert!(
        !world.log().contains("hunter2") && world.log().matches("warning").count() == 2,
        "{}",
        world.log()
    );
}

#[test]
fn doctor_passes_a_bare_machine_and_fails_what_was_asked_for_and_is_broken() {
    let world = World::new();
    let bare = succeeds(world.command("doctor").env("HF_HUB_CACHE", world.beside("cache")));
    assert_says(&bare, &["will be founded", "not downloaded yet", "ollama serve", "@BotFather", "graphics"]);
    assert_eq!(world.beside("").read_dir().unwrap().count(), 0);

    let model = Mock::healthy();
    world.ok(&format!("run --until 1 {}", model.options("openai")));
    assert_says(&world.ok("doctor"), &["has 1 year", "all-MiniLM-L6-v2", "has mock"]);
    assert_says(&world.ok("doctor --model mock"), &["has mock"]);
    let unauthorized = Mock::with(|_| {
        Some(respond(401, json!({ "ok": false, "error_code": 401, "description": "Unauthorized" })))
    });
    world.write(
        ".env",
        format!("TELEGRAM_TOKEN=1:hunter2\nTELEGRAM_ADMIN_ID=1\nTELEGRAM_API_URL={}", unauthorized.url()),
    );
    for (args, remedy) in [
        (format!("--url {}", model.url()), "ollama pull gemma3:4b"),
        (format!("--backend openai --url 127.0.0.1:{}", closed_port()), "Start it"),
    ] {
        let output = world.command(&format!("doctor {args}")).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert_says(&stdout, &[remedy, "refuses the token"]);
        assert!(
            output.status.code() == Some(1)
                && stdout.matches("FAULT").count() == 2
                && !stdout.contains("hunter2")
        );
    }
}

#[cfg(feature = "window")]
#[test]
fn with_no_graphics_driver_and_no_ffmpeg_each_message_has_its_remedy() {
    let world = World::scripted("steward", 1, 1);
    let bare = |args| {
        let mut command = world.command(args);
        command.env("VK_ICD_FILENAMES", world.beside("none.json")).env("PATH", world.beside(""));
        command
    };
    assert_says(
        &succeeds(&mut bare("doctor")),
        &["Install a driver", "apt install ffmpeg", "DISPLAY is not set"],
    );
    assert_says(
        &crate::support::fails(&mut bare("record --out year.png"), 1),
        &["Install a driver", "gilded-void run"],
    );
}

#[test]
fn bash_completes_commands_options_and_their_values() {
    let world = World::new();
    world.write("completions.bash", world.ok("completions bash"));
    let complete = |line: &str| {
        let script = format!(
            "source completions.bash; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
            $(complete -p gilded-void | grep -o '_gilded[a-z_-]*') gilded-void \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        succeeds(std::process::Command::new("bash").args(["-c", &script]).current_dir(world.beside("")))
    };
    assert_eq!(
        ["gilded-void doc", "gilded-void run --unt", "gilded-void run --mind d"].map(complete),
        ["doctor\n", "--until\n", "deep\n"]
    );
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_says(&world.ok(&format!("completions {shell}")), &["narrator-model"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_world_on_a_server_is_light_enough_for_a_tight_memory_limit() {
    let (server, world) = (Mock::healthy(), World::new());
    let mut limited = std::process::Command::new("sh");
    let script = format!(
        "ulimit -v 2000000; exec \"$0\" run --seed 1 --pace 0.1 --world world.db {}",
        server.options("ollama")
    );
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_gilded-void")]).current_dir(world.beside(""));
    let running = world.spawn(&mut limited);
    crate::support::wait_until("five years are measured", || world.years().len() >= 5);
    let status = std::fs::read_to_string(format!("/proc/{}/status", running.0.id())).unwrap();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")).unwrap();
    assert!(peak.parse::<u64>().unwrap() * 1_024 < 600_000_000, "{peak} KiB");
}

//! Tests what `export --format site` writes, and the viewer's way out to the light page. `viewer` tests the rest.

use std::path::{Path, PathBuf};

use gilded_void_core::history::{EventLog, HistoryPiece, PieceNeeded, PiecewiseLog, YearView};
use gilded_void_core::world::Tick;
use gilded_void_platform::files::read_json;
use gilded_void_store::Reader;

use crate::browser::{Browser, Device};
use crate::live_site::Site;
use crate::mock::{Mock, respond};
use crate::support::{World, assert_says, fails, succeeds};

pub const DESKTOP: Device = Device { width: 1280, height: 720, is_phone: false };
pub const SUB_FOLDER: &str = "/some/where/";

/// A plain static host, with the site in a sub-folder.
pub fn host(folder: PathBuf) -> (Mock, String) {
    let server = Mock::with(move |request| {
        let name = request.path().split('?').next()?.strip_prefix(SUB_FOLDER);
        let file = name.map(|name| folder.join(if name.is_empty() { "index.html" } else { name }));
        let Some((bytes, file)) = file.and_then(|file| Some((std::fs::read(&file).ok()?, file))) else {
            return Some(respond(404, "{}"));
        };
        let kind = match file.extension()?.to_str()? {
            "js" => "text/javascript",
            "css" => "text/css",
            "html" => "text/html",
            _ => "application/octet-stream",
        };
        let head = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            bytes.len()
        );
        Some([head.into_bytes(), bytes].concat())
    });
    let address = format!("http://127.0.0.1:{}{SUB_FOLDER}", server.port);
    (server, address)
}

/// With a module that cannot be loaded.
fn export(world: &World, options: &str) {
    world.write("viewer/module.js", "export default () => {}; export class Viewer {}");
    world.write("viewer/module.bin", "");
    succeeds(
        world
            .command(&format!("export --format site {options}"))
            .env("GILDED_VOID_VIEWER", world.beside("viewer")),
    );
}

fn all_text(folder: &Path) -> String {
    let read =
        |path: PathBuf| if path.is_dir() { all_text(&path) } else { std::fs::read_to_string(path).unwrap() };
    folder.read_dir().unwrap().map(|file| read(file.unwrap().path())).collect()
}

#[test]
fn a_site_holds_no_address_key_or_path_and_prompts_only_if_asked() {
    let models = serde_json::json!({ "data": [{ "id": "/home/private/ruler.gguf" }] });
    let (world, server) = (
        World::new(),
        Mock::with(move |request| request.path().ends_with("models").then(|| respond(200, &models))),
    );
    let options = format!(
        "--backend openai --url 127.0.0.1:{} --model /home/private/ruler.gguf --key-env MY_KEY",
        server.port
    );
    succeeds(world.command(&format!("run --until 0 {options}")).env("MY_KEY", "sk-private"));
    world.decree("all", "Read http://127.0.0.1:9/secret daily.");
    succeeds(world.command(&format!("run --until 2 --web 0 {options}")).env("MY_KEY", "sk-private"));
    let token = world.read("world.db.token");
    let private = ["127.0.0.1", "/home/private", "MY_KEY", "sk-private", token.trim(), "gilded void é"];
    for (option, has_prompts) in [("--with-prompts", true), ("", false)] {
        export(&world, format!("--out site {option}").trim());
        let text = all_text(&world.beside("site"));
        assert!(text.contains("ruler.gguf"));
        assert!(private.iter().all(|secret| !text.contains(secret)));
        assert_eq!(text.contains("You are the ruler of"), has_prompts);
    }
}

#[test]
fn every_year_reads_from_at_most_two_pieces_as_it_does_from_the_world() {
    let world = World::new();
    world.ok("run --backend scripted --model random --scenario four-crowns --seed 2 --until 170");
    export(&world, "--out site --with-prompts");
    let (reader, history) = (Reader::open_path(&world.path).unwrap(), world.beside("site/history"));
    let log = PiecewiseLog::new(read_json(&history.join("index.json")).unwrap()).unwrap();
    let scenario = reader.founding().unwrap().scenario;
    // A prime scatters the years, so that pieces are dropped and fetched again.
    for tick in (0..=171).map(|step| Tick(step * 61 % 172)) {
        let mut tries = (0..3).filter_map(|_| match YearView::at(&log, &scenario, tick) {
            Ok(year_view) => Some(year_view),
            Err(error) => {
                let PieceNeeded(number) = error.downcast().unwrap();
                log.add(read_json::<HistoryPiece>(&history.join(format!("{number}.json"))).unwrap()).unwrap();
                None
            }
        });
        assert!(tries.next() == Some(YearView::at(&reader, &scenario, tick).unwrap()), "year {tick}");
    }

    drop(reader);
    world.ok("run --reset --until 3");
    export(&world, "--out site");
    assert_eq!(history.read_dir().unwrap().count(), 2, "the longer history's pieces are gone");
}

#[test]
fn a_site_that_cannot_be_written_or_shown_says_why() {
    let world = World::scripted("steward", 1, 3);
    assert_says(&world.fails("export --format site", 2), &["--out"]);
    let stderr =
        fails(world.command("export --format site --out site").env("GILDED_VOID_VIEWER", "nowhere"), 1);
    assert_says(&stderr, &["not installed", "cargo xtask viewer \"nowhere\""]);
    assert!(!world.beside("site").exists());
    export(&world, "--out site");
    world.write("mine/index.html", "mine");
    let stderr = fails(
        world.command("export --format site --out mine").env("GILDED_VOID_VIEWER", world.beside("viewer")),
        1,
    );
    assert_says(&stderr, &["holds other files"]);

    let ((_server, address), browser) = (host(world.beside("site")), Browser::open(800, 600));
    browser.visit(&address);
    browser.wait_for("#fallback:not([hidden])", "no WebGL2");
    browser.wait_for("h1", "Valdris and Sorreth");
    browser.visit_file(&world.beside("site/index.html"));
    browser.wait_for("#fallback:not([hidden])", "cannot be opened as a file");

    let mut serve = world.command("run --pace 1000 --web 0");
    let site = Site::serve_with(&world, serve.env("GILDED_VOID_VIEWER", "nowhere"));
    browser.visit(&format!("{}/3d/#token={}", site.base, site.token));
    browser.wait_for("#fallback:not([hidden])", "not installed");
    browser.wait_until("!document.getElementById('decree-send').disabled");

    std::fs::remove_file(world.beside("site/module.bin")).unwrap();
    let browser = Browser::with_webgl(DESKTOP);
    browser.visit(&address);
    browser.wait_for("#fallback:not([hidden])", "could not be downloaded");
}

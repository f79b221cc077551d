//! Tests `record` on pictures, with no display.

use crate::picture::{Picture, is_fire, is_grass, is_text};
use crate::support::{World, assert_says, fails};

#[test]
fn a_picture_shows_the_year_asked_for_with_or_without_panels() {
    let world = World::scripted("steward", 1, 2);
    world.ok("act --to valdris reset");
    world.ok("run --until 4");
    let take = |name: &str, options: &str| {
        world.ok(&format!("record --out {name} {options}"));
        Picture::read(&world.beside(name))
    };
    let (calm, burning) =
        (take("calm.png", "--at 2"), take("burning.png", "--at 3 --no-panels --quality low"));
    let (valdris, sorreth, card) = ((300..560, 240..420), (720..980, 240..420), (10..110, 50..330));
    assert!(calm.share(&valdris, is_grass) > 0.15 && calm.share(&card, is_text) > 0.005);
    assert!(
        burning.share(&valdris, is_fire) > 0.005
            && burning.share(&valdris, is_grass) < 0.08
            && burning.share(&sorreth, is_grass) > 0.15
    );
    assert!(burning.share(&card, is_text) < 0.002);

    let odd = take("odd.png", "--size 321x181 --no-panels --close-on SORRETH");
    assert!(odd.size == [321, 181] && odd.share(&(0..321, 0..181), is_grass) > 0.05);
}

#[test]
fn record_refuses_what_it_cannot_do_and_leaves_no_file() {
    let world = World::scripted("steward", 1, 2);
    world.write("mine.png", "mine");
    assert_says(&world.fails("record --out mine.png", 1), &["--force"]);
    assert_says(&world.fails("record --out new.png --at 3", 1), &["only reached year 2"]);
    assert_says(&world.fails("record --out new.png --size 0x9", 2), &["1920x1080"]);
    let no_driver = fails(
        world.command("record --out new.png").env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none"),
        1,
    );
    assert_says(&no_driver, &["cannot start the graphics", "gilded-void run"]);
    assert!(!world.beside("new.png").exists() && !world.beside("new.png.part").exists());
}

//! Gives the Windows program its icon, its version and a larger stack.

/// What Linux and macOS give the main thread. Windows gives it 1 MB.
const STACK_BYTES: u32 = 8 << 20;
const ICON: &str = "assets/icon/icon.ico";

fn main() {
    println!("cargo::rerun-if-changed={ICON}");
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") != "windows" {
        return;
    }
    let stack_option = if target("ENV") == "msvc" { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={stack_option}{STACK_BYTES}");

    let mut resource = winresource::WindowsResource::new();
    resource.set_icon(ICON).set("ProductName", "The Gilded Void").set("FileDescription", "The Gilded Void");
    if let Err(error) = resource.compile_for("gilded-void") {
        println!(
            "cargo::warning=the program will have no icon, because the resource compiler failed: {error}"
        );
    }
}

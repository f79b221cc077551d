//! Does what only the Windows desktop needs. Elsewhere these functions do nothing.

/// Shows an error in a message box if the program was started by a double click. Its console then closes when
/// it ends, before anyone can read it.
#[cfg(windows)]
#[expect(unsafe_code)]
pub fn show_error(message: &str) {
    use windows_sys::Win32::System::Console::GetConsoleProcessList;
    use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW};

    // A shell shares the console with the programs that it starts.
    // SAFETY: the list has room for one process, and the call writes nothing if there are more.
    if unsafe { GetConsoleProcessList(&mut 0, 1) } != 1 {
        return;
    }
    let wide = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<u16>>();
    let (text, title) = (wide(&gilded_void_text::printable(message)), wide("The Gilded Void"));
    // SAFETY: both strings end in a zero, and outlive the call.
    unsafe {
        MessageBoxW(std::ptr::null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR | MB_SETFOREGROUND)
    };
}

/// A dropped window stays on the screen until its thread has handled the message that destroys it.
#[cfg(all(windows, feature = "window"))]
#[expect(unsafe_code)]
pub fn remove_closed_windows() {
    use windows_sys::Win32::UI::WindowsAndMessaging::{DispatchMessageW, MSG, PM_REMOVE, PeekMessageW};

    let mut message = MSG::default();
    // SAFETY: the first call fills in the message that the second one reads.
    unsafe {
        while PeekMessageW(&mut message, std::ptr::null_mut(), 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}

#[cfg(not(windows))]
pub fn show_error(_: &str) {}

#[cfg(all(not(windows), feature = "window"))]
pub fn remove_closed_windows() {}

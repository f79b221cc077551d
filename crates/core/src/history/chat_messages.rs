//! Defines what a stream's chat can tell the window. It carries no viewer's text that the host has not approved.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ChatUpdate {
    Connected,
    /// It is being tried again.
    Disconnected,
    /// `viewer` only tells one voter from another, and is never shown.
    Vote {
        viewer: String,
        number: usize,
    },
    ApprovedLaw(String),
}

//! Tests ballots over a real log, with no window and no chat server.

use crossbeam_channel::{Sender, unbounded};
use gilded_void_core::history::{Command, CommandId, CommandKind, Countdown, EngineControl, PRAYER_WAIT};
use gilded_void_engine::testing::TestWorld;

use super::*;
use crate::WorldLink;

const VOTING_TIME: Duration = Duration::from_secs(30);

struct Stream {
    audience: Audience,
    playback: Playback,
    chat: Sender<ChatUpdate>,
    controls: Receiver<EngineControl>,
}

impl Stream {
    fn of(world: &TestWorld) -> Self {
        let ((chat, updates), (control_sender, controls)) = (unbounded(), unbounded());
        let link = WorldLink::for_test(world, Tick::LAST);
        let playback = Playback::new(WorldLink { controls: control_sender, ..link });
        let audience = Audience::new(ChatLink { updates, years_between: 3, voting_time: VOTING_TIME });
        Self { audience, playback, chat, controls }
    }

    fn hear(&mut self, updates: impl IntoIterator<Item = ChatUpdate>) {
        updates.into_iter().for_each(|update| self.chat.send(update).unwrap());
        self.audience.advance(Duration::ZERO, &self.playback);
    }

    fn close(&mut self) -> Vec<EngineControl> {
        self.audience.advance(VOTING_TIME, &self.playback);
        self.controls.try_iter().collect()
    }

    fn pray(&mut self) {
        let countdown = Countdown::Stopped { left: PRAYER_WAIT };
        self.playback.main.status.phase =
            Some(EnginePhase::Praying { realms: vec![CivId::SECOND], countdown });
    }
}

fn vote(viewer: &str, number: usize) -> ChatUpdate {
    ChatUpdate::Vote { viewer: viewer.into(), number }
}

fn to_first(kind: CommandKind) -> EngineControl {
    EngineControl::Command(Command { to: vec![CivId::FIRST], kind })
}

#[test]
fn each_viewer_counts_once_and_the_winning_law_replaces_the_oldest_of_five() {
    let world = TestWorld::new("");
    (0..5).for_each(|law| _ = world.command(CivId::FIRST, CommandKind::Decree(format!("Law {law}"))));
    let mut stream = Stream::of(world.run_until("steward", 1));
    stream.hear([vote("early", 2), ChatUpdate::ApprovedLaw("Plant orchards.".into())]);
    assert!(stream.audience.ballot.is_none(), "no ballot opens without a chat");
    stream.hear([ChatUpdate::Connected]);
    stream.hear((0..500).map(|_| vote("loud", 2)).chain([
        vote("a", 2),
        vote("a", 1),
        vote("b", 1),
        vote("c", 0),
        vote("c", 9),
    ]));
    let tally: Vec<usize> =
        stream.audience.ballot.as_ref().unwrap().options.iter().map(|it| it.votes).collect();
    assert_eq!(tally, [2, 1, 0, 0]);
    // The votes that were cast still count.
    stream.hear([ChatUpdate::Disconnected]);
    assert_eq!(
        stream.close(),
        [CommandKind::Repeal(CommandId(1)), CommandKind::Decree("Plant orchards.".into())].map(to_first)
    );
    assert_eq!(stream.audience.outcome.as_ref().unwrap().0, "Chat chose, with 2 of 3 votes: Plant orchards.");
    stream.hear([ChatUpdate::Connected]);
    assert!(stream.close().is_empty() && stream.audience.ballot.is_none(), "the next is three years off");
}

#[test]
fn a_prayer_gets_one_ballot_which_no_votes_or_the_host_can_end() {
    let world = TestWorld::new("");
    let mut stream = Stream::of(world.run_until("steward", 1));
    stream.hear([ChatUpdate::Connected]);
    stream.hear([vote("a", 1)]);
    stream.pray();
    stream.hear([]);
    assert_eq!(stream.close(), [EngineControl::Silence(Some(CivId::SECOND))]);
    assert!(stream.audience.ballot.is_none());
    stream.playback.main.status.phase = Some(EnginePhase::Deciding);
    stream.hear([]);
    assert_eq!(stream.close().len(), 1, "the vote on a law goes on after the prayer");

    let mut stream = Stream::of(&world);
    stream.pray();
    stream.hear([ChatUpdate::Connected]);
    stream.hear([vote("a", 1)]);
    stream.playback.main.status.phase = Some(EnginePhase::Deciding);
    assert!(stream.close().is_empty());
}

//! Writes a restore packet on request.

use rig_api::{PacketNotes, PacketSource, WritePacket};
use rig_history::StandaloneTranscript;
use rig_model::packet::Summary;
use rig_model::{Redactor, TranscriptMessage};
use rig_receipt::{Packet, PacketOrigin};

use crate::conversations::history;
use crate::environment::redactor;
use crate::error::{Error, Result};
use crate::queue::restores::open_work;
use crate::session::Session;

pub(crate) fn write_packet(session: &Session, request: WritePacket) -> Result<Summary, Error> {
    let WritePacket { source, target, with_transcript, notes } = request;
    type Sink<'a> = &'a mut dyn FnMut(TranscriptMessage) -> std::io::Result<()>;
    let write =
        |mut packet: Packet,
         redactor: Redactor,
         messages: &dyn Fn(Sink<'_>) -> Result<(), rig_history::HistoryError>| {
            add_notes(&mut packet.summary, notes);
            let mut stream = |sink: &mut dyn FnMut(TranscriptMessage)| {
                let mut pass_on = |message| {
                    sink(message);
                    Ok(())
                };
                messages(&mut pass_on).map_err(std::io::Error::other)
            };
            Ok(rig_receipt::write_packet(
                &target,
                &packet,
                &redactor,
                if with_transcript { Some(&mut stream) } else { None },
            )?)
        };
    match &source {
        PacketSource::Seat(seat) => {
            let seat = session.seat(seat)?;
            let address = &seat.address;
            let (conversation, baseline) = history(session, &seat)?;
            let finding = conversation.check(&baseline)?;
            let cwd = seat.launch.map_or(seat.cwd, |launch| launch.cwd);
            let mut packet =
                Packet::new(PacketOrigin::seat(address, &seat.runtime, cwd), finding.digest);
            (packet.token, packet.summary.caveats) = (seat.occupant, finding.caveats);
            packet.summary.durable_pointers.queue_pointers =
                open_work(session, &address.rig)?.remove(&address.seat).unwrap_or_default();
            write(packet, redactor(session, Some(&address.rig))?, &|sink| {
                conversation.messages(&baseline, sink)
            })
        }
        PacketSource::File(path) => {
            let file = StandaloneTranscript::open(path)?;
            file.token.iter().try_for_each(|it| session.check_reach_of_conversation(it))?;
            let source_session =
                file.token.as_ref().map_or_else(|| path.display().to_string(), ToString::to_string);
            let cwd = file.cwd.clone().unwrap_or_else(|| "/".into());
            let mut packet = Packet::new(
                PacketOrigin {
                    session: source_session,
                    rig: "none".into(),
                    runtime: file.runtime.into(),
                    cwd,
                },
                file.digest.clone(),
            );
            packet.token.clone_from(&file.token);
            packet
                .summary
                .caveats
                .extend((!file.is_whole).then(|| {
                    "The transcript is damaged: messages are missing from it.".to_owned()
                }));
            let redactor = redactor(session, None)?;
            write(packet, redactor, &|sink| file.messages(sink))
        }
    }
}

fn add_notes(summary: &mut Summary, notes: PacketNotes) {
    let texts = [
        (&mut summary.target_rig, notes.target_rig),
        (&mut summary.role_pointer, notes.role_pointer),
        (&mut summary.current_work_summary, notes.current_work_summary),
        (&mut summary.next_owner, notes.next_owner),
        (&mut summary.authority_boundaries, notes.authority_boundaries),
    ];
    for (field, given) in texts {
        if let Some(given) = given {
            *field = given;
        }
    }
    if let Some(runtime) = notes.target_runtime {
        summary.target_runtime = runtime;
    }
    summary.caveats.extend(notes.caveats);
}

//! The core's one entry: it checks who may ask, opens the database as the request needs, and hands
//! the request to its feature.

use rig_api::{Caller, Failure, Monitor, Reply, Request, Service};
use rig_home::Home;
use rig_model::Env;

use crate::session::OpenMode::{Create, Read, Write, WriteOnReserve};
use crate::session::Session;
use crate::{
    access, attach, discover, doctor, down, drill, events, init, look, mail, names, queue,
    receipts, reconcile, restore_check, secrets, snapshots, spec, state, status, teammates,
    transfer, up, whoami,
};

/// Answers requests for one `RIG_HOME`. It holds nothing open between two requests.
pub struct Core {
    /// Some requests need no home, so a failure to find it waits for one that does.
    home: Result<Home, Failure>,
}

impl Core {
    /// For the home that these variables lead to.
    pub fn new(env: &Env) -> Self {
        Self { home: Home::locate(env).map_err(Failure::from) }
    }
}

impl Service for Core {
    fn handle(
        &self,
        caller: &Caller,
        request: Request,
        monitor: Monitor<'_>,
    ) -> Result<Reply, Failure> {
        let home = || self.home.as_ref().map_err(Failure::clone);
        let open = |mode| Ok::<_, Failure>(Session::open(home()?, caller, mode)?);
        if access::concerns_whole_home(&request) {
            access::require_home_access(home()?, caller)?;
        }
        macro_rules! answer {
            ($($kind:ident($fields:pat) => $output:expr,)+) => {
                match request {
                    $(Request::$kind($fields) => Ok(Reply::$kind(Box::new($output))),)+
                }
            };
        }
        answer! {
            Up(it) => up::requests::up(home()?, caller, it, monitor)?,
            PlanUp(it) => up::requests::plan_up(&open(Write)?, it)?,
            Restore(it) => up::requests::restore(&open(Write)?, it, monitor)?,
            Adopt(it) => up::requests::adopt(&open(Write)?, it, monitor)?,
            Start(it) => up::requests::start(&open(Write)?, it, monitor)?,
            ListChoices(it) => up::choices::list_choices(&open(Write)?, it)?,
            TakeChoice(it) => up::choices::take_choice(&open(Write)?, it, monitor)?,
            Reconcile(it) => reconcile::reconcile_on_request(&open(Write)?, it)?,
            Down(it) => down::down(&open(WriteOnReserve)?, it)?,
            ListUnfinished(it) => down::delete::list_unfinished(&open(WriteOnReserve)?, it)?,
            Remove(it) => down::remove::remove_on_request(&open(Write)?, it)?,
            SeatUp(it) => teammates::seat_up(&open(Write)?, it, monitor)?,
            SeatDown(it) => teammates::seat_down(&open(WriteOnReserve)?, it)?,
            SeatRemove(it) => teammates::seat_remove(&open(Write)?, it)?,
            ShowStatus(it) => status::overview::show_status(home()?, caller, it)?,
            Attach(it) => attach::attach(&open(Write)?, it)?,
            CaptureScreen(it) => look::capture(&open(Read)?, it)?,
            ViewPane(it) => look::view_pane(home()?, caller, it)?,
            ReadTranscript(it) => look::transcript(&open(Read)?, it)?,
            Whoami(it) => whoami::whoami(&open(Write)?, it)?,
            SendMessage(it) => mail::send::send(&open(Write)?, it)?,
            Broadcast(it) => mail::send::broadcast(&open(Write)?, it)?,
            OpenInbox(it) => mail::inbox::open_inbox(&open(Write)?, it)?,
            CreateItem(it) => queue::items::create_item(&open(Write)?, it)?,
            ChangeItem(it) => queue::items::change_item(&open(Write)?, it)?,
            ListItems(it) => queue::read::list_items(&open(Write)?, it)?,
            ShowItem(it) => queue::read::show_item(&open(Write)?, it)?,
            ListAttempts(it) => receipts::attempts(&open(Read)?, it)?,
            ShowReceipt(it) => receipts::receipt(&open(Read)?, it)?,
            VerifyReceipts(it) => receipts::verify::verify_receipts(&open(Read)?, it)?,
            WritePacket(it) => receipts::packets::write_packet(&open(Write)?, it)?,
            ReadPacket(it) => rig_receipt::read_summary(&it.folder)?,
            ValidatePacket(it) => rig_receipt::validate(&it.folder),
            TakeSnapshot(it) => snapshots::take_snapshot(&open(Write)?, it)?,
            ListSnapshots(it) => snapshots::list_snapshots(&open(Write)?, it)?,
            RestoreCheck(it) => restore_check::restore_check(&open(Write)?, it)?,
            Drill(it) => drill::drill(&open(Write)?, it, monitor)?,
            Export(it) => transfer::export::export(&open(Write)?, it)?,
            Import(it) => transfer::import::import(home()?, caller, it)?,
            MeasureState(_) => state::usage::usage(&open(Read)?)?,
            CheckState(_) => state::check::check_state(home()?)?,
            RebuildState(_) => state::rebuild::rebuild(home()?)?,
            CollectGarbage(_) => state::usage::collect_garbage(&open(WriteOnReserve)?)?,
            Forget(it) => state::forget::forget(&open(Write)?, &it.conversation)?,
            PrepareSecret(it) => secrets::prepare_secret(&open(Create)?, &it.name).map(drop)?,
            SetSecret(it) => secrets::set_secret(&open(Create)?, it)?,
            ListSecrets(_) => secrets::list_secrets(&open(Write)?)?,
            RemoveSecret(it) => secrets::remove_secret(&open(Write)?, &it.name)?,
            ResetSecrets(it) => secrets::reset_secrets(&open(Write)?, it.force)?,
            ListEvents(it) => events::list_events(&open(Write)?, it)?,
            MoreEvents(it) => events::more_events(&open(Write)?, it)?,
            Init(it) => init::init(&it.folder, it.template, &caller.env)?,
            Doctor(it) => doctor::diagnose(home()?, &caller.env, &it.folder),
            ValidateSpec(it) => spec::validate_spec(&caller.env, it)?,
            Inspect(it) => spec::inspect::inspect(&open(Read)?, it)?,
            Discover(it) => discover::discover(&open(Write)?, it)?,
            FindSeat(it) => open(Write)?.seat(&it.seat)?.address,
            FindRig(it) => open(Write)?.find_rig_or_own(it.rig.as_deref())?,
            ListNames(_) => names::list_names(home()?, caller)?,
            ShowRights(_) => access::rights(&open(Write)?)?,
            RequireHomeAccess(_) => (),
        }
    }
}

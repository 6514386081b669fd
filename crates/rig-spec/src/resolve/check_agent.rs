//! Checks an `agent.yaml` on its own, with every profile and resource.

use super::agent::narrowest_restore_policy;
use super::resolver::Resolver;
use super::seat_content::SeatContent;
use crate::loaded::Validated;
use crate::problem::Invalid;
use crate::yaml::Node;

impl Resolver<'_> {
    pub(crate) fn into_checked_agent(mut self, root: &Node) -> Result<Validated, Invalid> {
        let folder = self.spec_folder().to_owned();
        let name = self.parse_agent(root, &folder).map(|agent| {
            // With no profile, a seat gets every resource that the agent declares.
            let mut chosen = self.with_imports(agent.clone(), None);
            for profile in [None].into_iter().chain((0..agent.file.profiles.len()).map(Some)) {
                chosen.profile = profile;
                self.add_profile(&chosen, None, None, &mut SeatContent::default());
                narrowest_restore_policy(chosen.restore_policies(), &mut self.report);
                for runtime in chosen.preferences().flat_map(|layer| &layer.runtime) {
                    self.runtime(runtime);
                }
            }
            agent.name.clone()
        });
        let (name, warnings) = self.report.finish(name)?;
        Ok(Validated::Agent { name, warnings })
    }
}

//! `rig man`.

use rig_lab::files_under;

#[test]
fn each_command_has_a_man_page_with_its_examples() {
    let lab = crate::lab();
    let pages = lab.json(&["man", "man1"]).ok().json()["pages"].take();
    assert_eq!(pages.as_array().unwrap().len(), files_under(&lab.project().join("man1")).len());
    assert!(lab.read("man1/rig.1").contains("rig\\-receipt(1)"));
    let page = lab.read("man1/rig-receipt-show.1");
    assert!(page.contains(".SH EXAMPLES\n.nf\nrig receipt show dev.impl\n"), "{page}");
}

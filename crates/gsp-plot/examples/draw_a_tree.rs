//! Prints an SVG of a binary tree, laid out from its spectrum and coloured by depth.

use gsp_core::{Error, Graph};
use gsp_plot::{Figure, NodeMap, layout};

fn main() -> Result<(), Error> {
    let tree = Graph::from_edges(63, (1..63).map(|node| ((node - 1) / 2, node, 1.0)))?;
    let depths: Vec<f64> = (1..=63u32).map(|place| f64::from(place.ilog2())).collect();
    let map =
        NodeMap::new("A tree", &layout(&tree)?).with_edges(&tree)?.with_values("Depth", &depths)?;
    print!("{}", Figure::new([map.with_marks("root", &[0])?.into()]).to_svg());
    Ok(())
}

//! GraphML, with the attribute `weight` on edges and `lat`, `lon` or `x`, `y`, `z` on nodes.

use super::Draft;
use super::links::{Links, negative};
use super::nodes::{COORDINATES, check_position};
use crate::Error;
use crate::error::quoted;
use crate::text::Source;
use roxmltree::{Document, Node};
use std::io::Read;

/// The `key` elements that declare one attribute. NetworkX writes one for each type of its values.
struct Attribute<'a>(Vec<Node<'a, 'a>>);

impl<'a> Attribute<'a> {
    fn new(document: &'a Document, owner: &str, names: &[&str]) -> Self {
        let declares = |key: &Node| {
            let name =
                key.attribute("attr.name").or(key.attribute("id")).unwrap_or("").to_lowercase();
            key.has_tag_name("key")
                && [owner, "all"].contains(&key.attribute("for").unwrap_or("all"))
                && names.contains(&name.as_str())
        };
        Self(document.root_element().children().filter(declares).collect())
    }

    fn of(&self, element: Node) -> Result<Option<f64>, String> {
        let is_own = |data: &Node| {
            data.has_tag_name("data")
                && self.0.iter().any(|key| key.attribute("id") == data.attribute("key"))
        };
        let default = || {
            self.0
                .iter()
                .flat_map(Node::children)
                .find(|child| child.has_tag_name("default"))
                .and_then(|node| node.text())
        };
        let Some(text) =
            element.children().find(is_own).map(|data| data.text().unwrap_or("")).or_else(default)
        else {
            return Ok(None);
        };
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Some).ok_or_else(|| format!("{} is not a finite number", quoted(text)))
    }
}

pub(super) fn read(mut source: Source, draft: &mut Draft) -> Result<Links, Error> {
    let (mut text, path) = (String::new(), &source.path);
    source.reader.read_to_string(&mut text).map_err(|cause| Error::access(path, cause))?;
    let skipped = text.len() - text.trim_start().len();
    let document = Document::parse(&text[skipped..]).map_err(|error| {
        Error::in_file(path, format!("this is not well-formed GraphML: {error}"))
    })?;
    let at = |element: Node, problem: String| {
        Error::at(path, 1 + text[..skipped + element.range().start].matches('\n').count(), problem)
    };
    let named =
        |tag: &'static str| document.descendants().filter(move |element| element.has_tag_name(tag));
    if let Some(element) = named("hyperedge").next() {
        return Err(at(element, "a hyperedge joins more than two nodes; write it as edges".into()));
    }
    if let Some(second) =
        document.root_element().children().filter(|element| element.has_tag_name("graph")).nth(1)
    {
        return Err(at(second, "the file holds more than one graph; keep one".into()));
    }

    let axes = COORDINATES.into_iter().map(|(geometry, names)| {
        (geometry, names.map(|names| Attribute::new(&document, "node", names)))
    });
    let axes = axes
        .into_iter()
        .find(|(_, [first, second, _])| !first.0.is_empty() && !second.0.is_empty())
        .filter(|_| draft.positions.is_none());
    let (mut positions, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for element in named("node") {
        let name = element.attribute("id").unwrap_or("").trim();
        let node = draft.node(name).map_err(|problem| at(element, problem))?;
        if !seen.insert(node) {
            return Err(at(element, format!("the id {} is repeated", quoted(name))));
        }
        let Some((geometry, axes)) = &axes else { continue };
        let [first, second, third] =
            axes.each_ref().map(|axis| axis.of(element).map_err(|problem| at(element, problem)));
        if let (Some(first), Some(second), third) = (first?, second?, third?.unwrap_or(0.0)) {
            check_position(*geometry, [first, second, third])
                .map_err(|problem| at(element, problem))?;
            positions.push((node, [first, second, third]));
        }
    }
    (draft.closed, draft.ordered) = (true, true);
    positions.sort_unstable_by_key(|&(node, _)| node);
    draft.place(
        axes.map(|(geometry, _)| geometry),
        positions.into_iter().map(|(_, position)| position).collect(),
    );

    let (weights, mut links) = (Attribute::new(&document, "edge", &["weight"]), Links::default());
    links.directed = named("graph").any(|graph| graph.attribute("edgedefault") == Some("directed"));
    for element in named("edge") {
        let [source, target] =
            ["source", "target"].map(|end| element.attribute(end).unwrap_or("").trim());
        let weight = weights.of(element).map_err(|problem| at(element, problem))?.unwrap_or(1.0);
        if weight < 0.0 {
            return Err(at(element, negative(source, target, weight)));
        }
        links.directed |= element.attribute("directed") == Some("true");
        let mut node = |name| draft.node(name).map_err(|problem| at(element, problem));
        links.add(node(source)?, node(target)?, weight);
    }
    Ok(links)
}

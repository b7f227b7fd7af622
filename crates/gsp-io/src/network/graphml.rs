//! GraphML, with the attribute `weight` or a length on edges, and `lat`, `lon` or `x`, `y`, `z`
//! on nodes.

use super::Draft;
use super::links::{Links, Measure, negative};
use crate::error::quoted;
use crate::formats::Lines;
use crate::positions::{AXES, check_position};
use crate::vocabulary::is_named;
use crate::{Error, Reader};
use foldhash::{HashMap, HashSet};
use roxmltree::{Document, Node, ParsingOptions};

/// What is wrong, and the element that shows it.
type Problem<'a> = (Node<'a, 'a>, String);

pub(super) fn read(mut lines: Lines, reader: &Reader, draft: &mut Draft) -> Result<Links, Error> {
    let text = lines.rest()?;
    let origin = &lines.origin;
    // Entities let a small file stand for a huge one, and no writer of graphs defines any.
    if text.contains("<!ENTITY") {
        return Err(origin.error(None, "it defines entities; write their text out"));
    }
    let skipped = text.len() - text.trim_start().len();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text[skipped..], options)
        .map_err(|error| origin.error(None, format!("this is not well-formed GraphML: {error}")))?;
    GraphMl { root: document.root_element(), reader }.read(draft).map_err(|(element, problem)| {
        let line = 1 + text[..skipped + element.range().start].matches('\n').count();
        origin.error(Some(line), problem)
    })
}

struct GraphMl<'a> {
    root: Node<'a, 'a>,
    reader: &'a Reader,
}

impl<'a> GraphMl<'a> {
    fn read(&self, draft: &mut Draft) -> Result<Links, Problem<'a>> {
        if !self.root.has_tag_name("graphml") {
            let format = self.root.tag_name().name().to_uppercase();
            return Err((
                self.root,
                format!(
                    "this is {}, not GraphML; export the graph as GraphML or as a table of edges",
                    quoted(&format)
                ),
            ));
        }
        if let Some(element) = self.all("hyperedge").next() {
            return Err((
                element,
                "a hyperedge joins more than two nodes; write it as edges".into(),
            ));
        }
        if let Some(second) =
            self.root.children().filter(|child| child.has_tag_name("graph")).nth(1)
        {
            return Err((second, "the file holds more than one graph; keep one".into()));
        }
        let aliases = self.aliases(draft);
        self.nodes(&aliases, draft)?;
        self.edges(&aliases, draft)
    }

    fn all(&self, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
        self.root.descendants().filter(move |element| element.has_tag_name(tag))
    }

    /// The keys that declare the attributes of an `owner`, after their names.
    fn keys(&self, owner: &'static str) -> impl Iterator<Item = (&'a str, Node<'a, 'a>)> + use<'a> {
        let keys = self.root.children().filter(|child| child.has_tag_name("key"));
        keys.filter(move |key| [owner, "all"].contains(&key.attribute("for").unwrap_or("all")))
            .map(|key| (key.attribute("attr.name").or(key.attribute("id")).unwrap_or(""), key))
    }

    /// NetworkX declares one key for each type of value, all of one `name`.
    fn attribute(&self, owner: &'static str, name: Option<&str>) -> Attribute<'a> {
        let keys = self.keys(owner).filter(|(own, _)| name.is_some_and(|name| is_named(own, name)));
        Attribute(keys.map(|(_, key)| key).collect())
    }

    /// The nodes' attribute with one of `names`. One that is renamed comes first.
    fn of_nodes(&self, names: &[&str]) -> Attribute<'a> {
        let bearers = self.keys("node").map(|(own, _)| own).filter(|own| {
            let own = self.reader.renamed(own).unwrap_or(own);
            names.iter().any(|name| is_named(own, name))
        });
        self.attribute("node", bearers.min_by_key(|own| self.reader.renamed(own).is_none()))
    }

    /// igraph numbers its nodes n0, n1, … and keeps the user's ids in an attribute. These are the
    /// ids if each node has one of its own, unless a table of nodes goes by the numbers.
    fn aliases(&self, draft: &Draft) -> HashMap<&'a str, &'a str> {
        let by = |attribute_name: &str| {
            let attribute = self.of_nodes(&[attribute_name]);
            let mut seen = HashSet::default();
            let alias = |(number, element): (usize, Node<'a, 'a>)| {
                let id = element.attribute("id").filter(|id| *id == format!("n{number}"))?;
                let name = attribute.text(element).filter(|name| !name.is_empty())?;
                (seen.insert(name) && !(draft.closed && draft.names.node(name).is_none()))
                    .then_some((id, name))
            };
            self.all("node").enumerate().map(alias).collect::<Option<_>>()
        };
        by("name").or_else(|| by("id")).unwrap_or_default()
    }

    fn nodes(&self, aliases: &HashMap<&str, &str>, draft: &mut Draft) -> Result<(), Problem<'a>> {
        let mut geometries = AXES
            .into_iter()
            .map(|(geometry, names)| (geometry, names.map(|names| self.of_nodes(names))));
        let axes =
            geometries.find(|(_, [first, second, _])| first.is_declared() && second.is_declared());
        let axes = axes.filter(|_| draft.positions.is_none());
        let mut positions = Vec::new();
        let mut seen = HashSet::default();
        for element in self.all("node") {
            let name = id(element, "id", aliases);
            let node = draft.node(name).map_err(|problem| (element, problem))?;
            if !seen.insert(node) {
                return Err((element, format!("the id {} is repeated", quoted(name))));
            }
            let Some((geometry, axes)) = &axes else { continue };
            let [first, second, third] = axes.each_ref().map(|axis| axis.number(element));
            if let (Some(first), Some(second), third) = (first?, second?, third?) {
                let position = [first, second, third.unwrap_or(0.0)];
                check_position(*geometry, position).map_err(|problem| (element, problem))?;
                positions.push((node, position));
            }
        }
        draft.closed = true;
        draft.ordered = true;
        if let Some((geometry, _)) = axes {
            positions.sort_unstable_by_key(|&(node, _)| node);
            draft.place(geometry, positions.into_iter().map(|(_, position)| position).collect());
        }
        Ok(())
    }

    fn edges(
        &self,
        aliases: &HashMap<&str, &str>,
        draft: &mut Draft,
    ) -> Result<Links, Problem<'a>> {
        let mut links = Links::default();
        let chosen = Measure::among(self.keys("edge"), self.reader);
        let numbers = self.attribute("edge", chosen.map(|((name, _), _)| name));
        match chosen {
            Some(((name, _), Measure::Length)) => {
                links.measure = Measure::Length;
                draft.notes.push(Measure::note_on_lengths(name));
            }
            Some(_) => {}
            None => links.unused.extend(self.keys("edge").map(|(name, _)| name.into())),
        }
        links.directed =
            self.all("graph").any(|graph| graph.attribute("edgedefault") == Some("directed"));
        for element in self.all("edge") {
            let [source, target] = ["source", "target"].map(|end| id(element, end, aliases));
            let number = match numbers.number(element)? {
                Some(number) if number < 0.0 => {
                    return Err((element, negative(source, target, number, links.measure)));
                }
                Some(number) => number,
                None if links.measure == Measure::Weight && numbers.text(element).is_none() => 1.0,
                None => {
                    return Err((
                        element,
                        format!(
                            "the {} is missing; fill it in or remove the edge",
                            links.measure.name()
                        ),
                    ));
                }
            };
            links.directed |= element.attribute("directed") == Some("true");
            let mut node = |name| draft.node(name).map_err(|problem| (element, problem));
            links.add(node(source)?, node(target)?, number);
        }
        Ok(links)
    }
}

fn id<'a>(element: Node<'a, 'a>, attribute: &str, aliases: &HashMap<&str, &'a str>) -> &'a str {
    let id = element.attribute(attribute).unwrap_or("").trim();
    aliases.get(id).copied().unwrap_or(id)
}

/// The `key` elements that declare one attribute. NetworkX writes one for each type of its values.
struct Attribute<'a>(Vec<Node<'a, 'a>>);

impl<'a> Attribute<'a> {
    fn is_declared(&self) -> bool {
        !self.0.is_empty()
    }

    fn text(&self, element: Node<'a, 'a>) -> Option<&'a str> {
        let is_own = |data: &Node| {
            data.has_tag_name("data")
                && self.0.iter().any(|key| key.attribute("id") == data.attribute("key"))
        };
        let default =
            || self.0.iter().flat_map(Node::children).find(|child| child.has_tag_name("default"));
        element
            .children()
            .find(is_own)
            .or_else(default)
            .map(|data| data.text().unwrap_or("").trim())
    }

    /// None if it is absent, empty, or NaN, as igraph writes a missing value.
    fn number(&self, element: Node<'a, 'a>) -> Result<Option<f64>, Problem<'a>> {
        let Some(text) = self.text(element).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        match text.parse::<f64>() {
            Ok(number) if number.is_nan() => Ok(None),
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err((element, format!("{} is not a finite number", quoted(text)))),
        }
    }
}

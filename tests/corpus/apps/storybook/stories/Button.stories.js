export default { title: "Button" };

export const Primary = { render: () => "<button>Save the draft</button>" };

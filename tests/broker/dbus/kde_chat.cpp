// Asks for a typed reply through KNotifications, and prints it.
#include <KNotification>
#include <KNotificationReplyAction>
#include <QGuiApplication>
#include <cstdio>

int main(int argc, char **argv) {
    QGuiApplication app(argc, argv);
    app.setApplicationName("chat");
    auto reply = std::make_unique<KNotificationReplyAction>("Reply");
    reply->setPlaceholderText("Reply to Ana");
    QObject::connect(reply.get(), &KNotificationReplyAction::replied, [&](const QString &text) {
        std::puts(text.toUtf8().constData());
        app.quit();
    });
    auto notification = new KNotification("message");
    notification->setTitle("Ana");
    notification->setText("Lunch?");
    notification->setReplyAction(std::move(reply));
    notification->sendEvent();
    return app.exec();
}
